"""What a collection shows: which method wins over its tables, and why."""
