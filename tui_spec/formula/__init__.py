"""The formula language: parsing, binding and evaluation of formulas, filters and restrictions."""
