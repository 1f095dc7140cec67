"""Comparison of models: fit statistics, out-of-sample errors and changes in estimates."""
