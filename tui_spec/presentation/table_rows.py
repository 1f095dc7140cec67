"""The rows of a regression table, each with display cells and full-precision values."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from tui_spec.analysis.comparison.model_comparison import CommonSampleStatistics, Comparison
from tui_spec.formula.terms import deduplicate_terms
from tui_spec.model.results import Coefficient, Estimates, OmittedColumn
from tui_spec.model.statistics import COMPARISON_STATISTICS, GENERALIZED_R2, Statistic
from tui_spec.presentation.labels import apply_labels
from tui_spec.presentation.statistics import format_significance_marks, format_statistic, to_number
from tui_spec.presentation.table_style import BEST_MARKER, TableStyle
from tui_spec.text.numbers import FormattedNumber, format_integer, format_number

# A model's entry in a coefficient row: the coefficient, "dropped", or "" if it lacks the term.
type _CoefficientEntry = Coefficient | str


@dataclass(frozen=True)
class RegressionRow:
    """One row of a regression table, with an entry for each model."""

    label: str
    cells: Sequence[str] | None  # for display; None if the row appears only in records
    values: Sequence[str | float | None]  # at full precision, for records
    statistic: str = ""  # distinguishes records that have the same label


def build_row_sections(comparison: Comparison, style: TableStyle) -> list[list[RegressionRow]]:
    """Return the rows for `comparison` in `style`, grouped in sections that are not empty."""
    models = comparison.models
    outcomes = [apply_labels(str(model.spec.outcome), style.labels) for model in models]
    sections = [
        [_build_text_row("outcome", outcomes)],
        list(_build_coefficient_section(models, style)),
        list(_build_design_section(models, style)),
        *_build_statistic_sections(comparison),
    ]
    return [section for section in sections if section]


def _build_text_row(label: str, cells: Sequence[str]) -> RegressionRow:
    return RegressionRow(label, cells, cells)


def _build_number_row[T: float](
    label: str,
    values: Sequence[T | None],
    format_value: Callable[[T], FormattedNumber],
    statistic: str = "",
) -> RegressionRow:
    cells = ["" if value is None else format_value(value) for value in values]
    return RegressionRow(label, cells, values, statistic)


def _build_coefficient_section(
    models: Sequence[Estimates], style: TableStyle
) -> Iterator[RegressionRow]:
    folded_keys = {term.key for term in style.folded_terms}
    # The key is the sorted factors of the name, so that a:b and b:a share a row.
    rows_by_key: dict[tuple[str, ...], tuple[str, list[_CoefficientEntry]]] = {}
    for model_index, model in enumerate(models):
        columns: list[Coefficient | OmittedColumn] = [*model.coefficients, *model.omitted]
        for column in columns:
            if column.source and column.source.key in folded_keys:
                continue
            key = tuple(sorted(column.term.split(":"))) if column.source else ()
            _, entries = rows_by_key.setdefault(key, (column.term, [""] * len(models)))
            entries[model_index] = column if isinstance(column, Coefficient) else "dropped"
    for key in sorted(rows_by_key, key=bool):  # the intercept's key is empty, so it is first
        name, entries = rows_by_key[key]
        label = apply_labels(name, style.labels)
        yield from _build_coefficient_rows(label, entries, style.show_stars)


def _build_coefficient_rows(
    label: str, entries: Sequence[_CoefficientEntry], show_stars: bool
) -> Iterator[RegressionRow]:
    estimates = [entry if isinstance(entry, str) else entry.estimate for entry in entries]
    std_errors = [None if isinstance(entry, str) else entry.std_error for entry in entries]
    p_values = [None if isinstance(entry, str) else entry.p_value for entry in entries]
    stars = [format_significance_marks(p_value) if show_stars else "" for p_value in p_values]
    cells = [
        estimate if isinstance(estimate, str) else FormattedNumber(format_number(estimate) + suffix)
        for estimate, suffix in zip(estimates, stars, strict=True)
    ]
    yield RegressionRow(label, cells, estimates, "estimate")
    if any(std_errors):
        yield _build_number_row(label, std_errors, _format_std_error, "std_error")
        yield RegressionRow(label, None, p_values, "p_value")
    if any(stars):
        yield RegressionRow(label, None, stars, "stars")


def _format_std_error(std_error: float) -> FormattedNumber:
    return FormattedNumber(f"({format_number(std_error)})")


def _build_design_section(
    models: Sequence[Estimates], style: TableStyle
) -> Iterator[RegressionRow]:
    """Yield the rows for the folded controls, the fixed effects and the cluster counts."""
    specs = [model.spec for model in models]
    controls = [style.get_folded_terms(spec) for spec in specs]
    if control_count := len(deduplicate_terms(term for terms in controls for term in terms)):
        texts_by_count = {0: "no", control_count: "yes"}
        cells = [texts_by_count.get(len(terms), "some") for terms in controls]
        yield _build_text_row("controls", cells)
    absorbed_keys = [{effect.key for effect in spec.absorbed} for spec in specs]
    for effect in deduplicate_terms(term for spec in specs for term in spec.absorbed):
        cells = ["yes" if effect.key in keys else "no" for keys in absorbed_keys]
        yield _build_text_row(f"{apply_labels(effect.name, style.labels)} fixed effects", cells)
    cluster_counts = [
        {
            term.key: count.levels
            for term, count in zip(model.spec.covariance.clusters, model.clusters, strict=True)
        }
        for model in models
    ]
    for term in deduplicate_terms(term for spec in specs for term in spec.covariance.clusters):
        label = f"{apply_labels(term.name, style.labels)} clusters"
        values = [counts.get(term.key) for counts in cluster_counts]
        yield _build_number_row(label, values, format_integer)


def _build_statistic_sections(comparison: Comparison) -> list[list[RegressionRow]]:
    """Return the statistics on each model's sample, and those ranked on the common sample."""
    models = comparison.models
    statistics: dict[str, Statistic] = {}
    values_by_key: dict[str, list[float | None]] = {}
    for model_index, model in enumerate(models):
        for statistic, value in model.get_statistics().items():
            if statistic.is_tabulated:
                statistics.setdefault(statistic.key, statistic)
                values = values_by_key.setdefault(statistic.key, [None] * len(models))
                values[model_index] = to_number(value)
    common_statistics = [
        statistic
        for statistic in (*statistics.values(), *COMPARISON_STATISTICS)
        if statistic.better and any(hasattr(model.common, statistic.key) for model in models)
    ]
    has_equal_samples = all(
        isinstance(model.common, CommonSampleStatistics) and model.common.nobs == model.nobs
        for model in models
    )
    rows = [_build_number_row("N", [model.nobs for model in models], format_integer)]
    for key, statistic in statistics.items():
        # Criteria on different samples are not comparable, and equal samples need only one row.
        is_criterion = statistic.kind == "criterion"
        if is_criterion and not has_equal_samples:
            continue
        if has_equal_samples and statistic in common_statistics:
            continue
        format_value = partial(format_statistic, statistic)
        rows.append(_build_number_row(statistic.table_label, values_by_key[key], format_value))
    return [rows, list(_build_common_sample_rows(comparison, common_statistics, has_equal_samples))]


def _build_common_sample_rows(
    comparison: Comparison, statistics: Sequence[Statistic], has_equal_samples: bool
) -> Iterator[RegressionRow]:
    models = comparison.models
    if isinstance(common := models[0].common, CommonSampleStatistics) and not has_equal_samples:
        yield _build_number_row("N, common sample", [common.nobs] * len(models), format_integer)
    for statistic in statistics:
        values = [to_number(getattr(model.common, statistic.key, None)) for model in models]
        # The generalized R² is ranked only if the outcomes or weights differ; else it repeats R².
        is_redundant = statistic is GENERALIZED_R2 and statistic.key not in comparison.best
        if is_redundant or all(value is None for value in values):
            continue
        label = (
            statistic.table_label
            if has_equal_samples
            else f"{statistic.table_label}, common sample"
        )
        best_indices = comparison.best.get(statistic.key, ())
        best_flags = [index in best_indices for index in range(len(models))]
        cells = [
            FormattedNumber(format_statistic(statistic, value) + (BEST_MARKER if is_best else ""))
            for value, is_best in zip(values, best_flags, strict=True)
        ]
        yield RegressionRow(label, cells, values)
        if best_indices:
            texts = ["yes" if is_best else "" for is_best in best_flags]
            yield RegressionRow(label, None, texts, "best")
