"""Editing the model, and its header, coefficients, fit statistics and advice."""
