"""Sensitivity of estimates to unobserved confounders and to individual observations."""
