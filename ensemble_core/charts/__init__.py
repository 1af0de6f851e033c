"""Plotly figures, each with its question, its reading and its numbers."""
