"""The fitted model, and what it says about new rows."""
