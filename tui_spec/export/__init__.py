"""Exports: model tables, residuals, scripts and reports, and the files that hold them."""
