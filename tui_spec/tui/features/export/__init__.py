"""Exporting tables, residuals, code and reports."""
