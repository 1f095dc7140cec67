"""Rules that examine a fitted model and report findings, which `presentation.advice` words."""
