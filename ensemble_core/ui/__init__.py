"""Widgets that pages share, and the state of each visitor."""
