"""Migrates studies of format version 1, preserving the meaning and estimates of their models."""
