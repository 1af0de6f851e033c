"""Compare ensemble methods on a table."""
