"""The views of the Bias and variance page."""
