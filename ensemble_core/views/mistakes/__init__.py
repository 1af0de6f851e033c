"""The views of the Mistakes and drivers page."""
