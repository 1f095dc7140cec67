"""Python scripts: pandas with statsmodels, pyfixest or NumPy."""
