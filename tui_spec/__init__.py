"""Explore regression specifications, in a terminal or from Python.

The imports are lazy, so that the explorer can paint before pandas is imported.
"""

lazy from tui_spec.api.comparison import compare, predict
lazy from tui_spec.api.estimation import fit
lazy from tui_spec.api.exports import code, report, residuals, table
lazy from tui_spec.api.inference import explain, test
lazy from tui_spec.api.specification_search import curve, search
lazy from tui_spec.data.read_options import ReadOptions
lazy from tui_spec.errors import InputError
lazy from tui_spec.model.results import Fit, NotApplicable
lazy from tui_spec.tui.launch import explore

__all__ = [
    "Fit",
    "InputError",
    "NotApplicable",
    "ReadOptions",
    "code",
    "compare",
    "curve",
    "explain",
    "explore",
    "fit",
    "predict",
    "report",
    "residuals",
    "search",
    "table",
    "test",
]
