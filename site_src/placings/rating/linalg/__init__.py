"""Solving with a Hessian, and finding variances from its inverse."""
