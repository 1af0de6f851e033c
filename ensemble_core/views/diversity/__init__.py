"""The views of the Diversity page."""
