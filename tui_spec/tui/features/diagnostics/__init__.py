"""Collinearity, residual plots, diagnostic tests, functional form and influential rows."""
