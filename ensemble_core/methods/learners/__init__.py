"""Single models: the bases that ensembles are built from."""
