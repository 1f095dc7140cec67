"""The semantic styles of text."""

from typing import Literal

# Semantic style names, which the explorer's theme maps to colors.
Style = Literal[
    "",
    "muted",
    "strong",
    "accent",
    "secondary",
    "good",
    "warn",
    "bad",
    "key",
    "name",  # a variable or a term within a sentence
    "fill",
    "over",
    "selected",
    "group1",
    "group2",
    "group3",
    "group4",
    "group5",
    "group6",
]
Span = tuple[str, Style]

# The styles of the groups in a plot, in order of use.
GROUP_STYLES: tuple[Style, ...] = ("group1", "group2", "group3", "group4", "group5", "group6")
