"""Charts of a later file. They are not in the catalog, which is for questions that a study answers alone."""
