"""Plan the fits of a study, run them and keep their results."""
