"""Binned points and curves for plots, whose size does not grow with the row count."""
