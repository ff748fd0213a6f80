"""Tasks that a user's own function solves, and the workers that run such functions."""
