"""Covariance estimators, tests and information criteria."""
