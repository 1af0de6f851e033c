"""The blend, and the strong learners that it is made of."""
