"""What leaves the product: the report, spreadsheets and the script."""
