"""Maths on plain arrays, under the papers' terms."""
