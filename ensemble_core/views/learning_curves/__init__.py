"""The views of the Learning curves page."""
