"""Fits the models of a regression table, and collects their terms and labels."""

from collections.abc import Mapping, Sequence

from tui_spec.analysis.comparison.model_comparison import compare_models
from tui_spec.data.dataset import Dataset
from tui_spec.formula.terms import Term, deduplicate_terms
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.presentation.labels import get_column_labels
from tui_spec.presentation.regression_table import ModelTable
from tui_spec.presentation.table_style import TableStyle

FORMAT_SUFFIXES = {
    "text": ".txt",
    "markdown": ".md",
    "csv": ".csv",
    "latex": ".tex",
    "html": ".html",
    "json": ".json",
}


def build_model_table(
    engine: Engine,
    specs: Sequence[ModelSpec],
    settings: AnalysisSettings,
    style: TableStyle,
    disclosure: str = "",
) -> ModelTable:
    """Return the table of `specs`. Raise InputError if they cannot be fitted and compared."""
    is_predictive = settings.purpose == "prediction"
    comparison = compare_models(engine, specs, settings, out_of_sample=is_predictive)
    return ModelTable(comparison, disclosure, style)


def get_file_labels(dataset: Dataset, specs: Sequence[ModelSpec]) -> Mapping[str, str]:
    """Return the variable labels in `dataset` of the columns that `specs` use, by column name."""
    expressions = (expression for spec in specs for expression in spec.required_expressions)
    column_names = [name for expression in expressions for name in expression.columns]
    return get_column_labels(dataset, column_names)


def collect_terms(specs: Sequence[ModelSpec]) -> tuple[Term, ...]:
    """Return the distinct terms of `specs`, in order of first appearance."""
    return deduplicate_terms(term for spec in specs for term in spec.terms)
