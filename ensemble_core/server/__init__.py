"""Visitors' workspaces and the limits of hosting. Nothing here imports Streamlit."""
