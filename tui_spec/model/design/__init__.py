"""Samples, groups, fixed effects and design matrices."""
