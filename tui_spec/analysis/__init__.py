"""Analyses of fitted models: bias, comparison, robustness, prediction, search and plot data."""
