"""The views of the Combine page."""
