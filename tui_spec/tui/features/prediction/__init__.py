"""Predicting the outcome at values that the user enters."""
