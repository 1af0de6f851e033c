"""The `ensemble-lab` command."""
