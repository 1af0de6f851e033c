"""The views of a collection."""
