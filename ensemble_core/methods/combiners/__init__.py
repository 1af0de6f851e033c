"""Ensembles that choose or weigh their members, and the rules that combine members' outputs."""
