"""Maximising the log posterior: one fit by Newton's method, or many refits at once."""
