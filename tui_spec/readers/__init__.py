"""Readers that convert a file, a pipe or a DataFrame to a dataset, one module per format."""
