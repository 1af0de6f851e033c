"""A fitted model as a folder that predicts where Ensemble Lab is not installed."""
