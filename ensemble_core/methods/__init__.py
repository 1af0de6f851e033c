"""Every learner, family and combiner, each declared once."""
