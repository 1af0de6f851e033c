"""Ensembles of different methods, and the rules that combine their outputs."""
