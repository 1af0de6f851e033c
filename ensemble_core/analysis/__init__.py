"""Pure functions from a study to typed tables and plain sentences."""
