"""Inspection of a fitted model and its data, which produces a `ScriptFacts` record."""
