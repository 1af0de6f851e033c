"""Ensembles of one kind of member, one file a family."""
