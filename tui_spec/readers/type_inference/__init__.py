"""Inference of column types, and parsing of numbers, dates and missing-value markers."""
