"""Specification tests on residuals."""
