"""Which columns of a design matrix are dropped for collinearity, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from tui_spec.compute.row_values import describe_column
from tui_spec.data.arrays import Floats
from tui_spec.formula.expression import Expr
from tui_spec.model.design.context import ModelContext
from tui_spec.model.design.contrasts import format_levels
from tui_spec.model.design.design_info import DesignInfo, Regressor
from tui_spec.model.design.frame import SampleFrame
from tui_spec.model.design.sample import Sample
from tui_spec.model.linalg.factorization import compute_r_factor
from tui_spec.model.linalg.rank import RANK_TOLERANCE, find_independent_columns
from tui_spec.model.results import OmittedColumn

# Replaces RANK_TOLERANCE where only the intercept and a variable's own powers are that close.
_POLYNOMIAL_RANK_TOLERANCE = 1e-11
_SOLVER_TOLERANCE = 1e-9  # relative to the centered norm, in a poorly connected panel
_MAX_NAMED_COUNT = 5
_MIN_NAMED_FRACTION = 1e-5
_PRECISION_PROBE_COUNT = 1_000


@dataclass(frozen=True, eq=False)
class RankAnalysis:
    """`compressed` has the norms and angles of the transformed `info.regressors`."""

    frame: SampleFrame
    info: DesignInfo
    compressed: Floats
    norms: Floats
    centered_norms: Floats
    has_constant: bool  # as an intercept or within the fixed effects

    @cached_property
    def estimated_columns(self) -> list[int]:
        """The ascending indices of the independent regressors."""
        return self.select_independent(range(len(self.info.regressors)))

    def select_independent(self, columns: Sequence[int]) -> list[int]:
        """Return those of `columns` that a model of only those columns would estimate."""
        ordered = sorted(columns, key=self._priorities.__getitem__)

        def is_exempt(index: int, preceding: list[int], residual_norm: float) -> bool:
            earlier = [ordered[j] for j in preceding]
            return self._is_independent_power(ordered[index], earlier, residual_norm)

        tolerances = RANK_TOLERANCE * self.norms[ordered]
        indices = find_independent_columns(self.compressed[:, ordered], tolerances, is_exempt)
        return sorted(ordered[index] for index in indices)

    @cached_property
    def omitted_columns(self) -> tuple[OmittedColumn, ...]:
        """The terms that have no column, then the dependent columns."""
        omitted = []
        for coding in (coding for coding in self.info.codings if not coding.width):
            factors = zip(coding.categorical_factors, coding.sample_levels, strict=True)
            factor, levels = min(factors, key=lambda pair: len(pair[1]))
            for level in format_levels(factor, levels, self.frame.context.dataset):
                reason = f"{factor.inner} has one level in the sample, {level}"
                omitted.append(OmittedColumn(coding.term.name, reason, coding.term))
        return (*omitted, *map(self._explain_dependence, self._dependent_columns))

    @cached_property
    def _priorities(self) -> list[tuple[int, int, int]]:
        """Sort keys. The last of dependent columns is dropped, so base levels come last."""
        dataset = self.frame.context.dataset
        keys = [(-1, 0)] if self.info.has_intercept else []
        for term_index, coding in enumerate(self.info.codings):
            keys += [(term_index, count) for count in coding.count_base_levels(dataset)]
        return [(*key, column) for column, key in enumerate(keys)]

    @cached_property
    def _dependent_columns(self) -> list[int]:
        return sorted(set(range(len(self.info.regressors))).difference(self.estimated_columns))

    @cached_property
    def _estimated_by_priority(self) -> list[int]:
        return sorted(self.estimated_columns, key=self._priorities.__getitem__)

    @cached_property
    def _reordered_factor(self) -> Floats:
        order = [*self._estimated_by_priority, *self._dependent_columns]
        return compute_r_factor(self.compressed[:, order])

    @cached_property
    def _transformed_norms(self) -> Floats:
        return np.linalg.norm(self.compressed, axis=0)

    def _is_independent_power(self, column: int, earlier: list[int], residual_norm: float) -> bool:
        """A year's cube is nearly collinear with its lower powers, but not through rounding."""
        norm = self.norms[column]
        if residual_norm <= _POLYNOMIAL_RANK_TOLERANCE * norm or self._is_absorbed(column):
            return False
        base = self._get_power_base(column)
        powers = [j for j in earlier if self._get_power_base(j) in (None, base)]
        factor = compute_r_factor(self.compressed[:, [*powers, column]])
        return abs(factor[-1, -1]) < RANK_TOLERANCE * norm

    def _get_power_base(self, column: int) -> Expr | Regressor | None:
        regressor = self.info.regressors[column]
        if regressor.term is None:
            return None
        if regressor.term.is_categorical or len(regressor.term.factors) > 1:
            return regressor
        return regressor.term.factors[0].base_and_exponent[0]

    def _is_absorbed(self, column: int) -> bool:
        """Return whether the fixed effects leave only rounding error of `column`."""
        if not self.frame.absorbed:
            return False
        within_norm, norm = self._transformed_norms[column], self.norms[column]
        if not _POLYNOMIAL_RANK_TOLERANCE * norm < within_norm <= RANK_TOLERANCE * norm:
            return bool(within_norm <= RANK_TOLERANCE * norm)
        if len(self.frame.absorbed) == 1:  # group means are exact, and so are their residuals
            return False
        # Several effects leave the solver's error, and the rounding of a sum stored as float32.
        term = self.info.regressors[column].term
        assert term is not None
        return bool(within_norm <= _SOLVER_TOLERANCE * self.centered_norms[column]) or any(
            _has_single_precision(self.frame.context, name) for name in term.columns
        )

    def _explain_dependence(self, column: int) -> OmittedColumn:
        regressor, norm = self.info.regressors[column], self.norms[column]
        assert regressor.term is not None
        is_absorbed = False
        if not norm:
            reason = "it is zero for every observation"
        elif self.has_constant and self.centered_norms[column] <= _POLYNOMIAL_RANK_TOLERANCE * norm:
            reason = "it is constant in the sample"
        elif is_absorbed := self._is_absorbed(column):
            effects = " and ".join(map(str, self.frame.absorbed))
            reason = f"it is explained by the {effects} fixed effects"
        else:
            suffix = " and the fixed effects" if self.frame.absorbed else ""
            dependencies = ", ".join(self._list_dependencies(column))
            reason = f"it is a linear function of {dependencies}{suffix}"
        return OmittedColumn(regressor.name, reason, regressor.term, is_absorbed)

    def _list_dependencies(self, column: int) -> list[str]:
        priority = self._priorities[column]
        earlier = [j for j in self._estimated_by_priority if self._priorities[j] < priority]
        factor, count = self._reordered_factor, len(earlier)
        qty = factor[:count, len(self.estimated_columns) + self._dependent_columns.index(column)]
        contributions = np.abs(solve_triangular(factor[:count, :count], qty, check_finite=False))
        contributions *= self._transformed_norms[earlier]
        threshold = _MIN_NAMED_FRACTION * contributions.max(initial=0)
        names = [
            self.info.regressors[j].name
            for j, contribution in zip(earlier, contributions, strict=True)
            if contribution > threshold
        ]
        if len(names) > _MAX_NAMED_COUNT:
            names[_MAX_NAMED_COUNT - 1 :] = [f"{len(names) - _MAX_NAMED_COUNT + 1} more"]
        return names


def _has_single_precision(context: ModelContext, name: str) -> bool:
    """Return whether column `name` has fractions of at most float32's 8 significant digits."""
    row_count = context.dataset.row_count
    rows = np.arange(0, row_count, max(1, row_count // _PRECISION_PROBE_COUNT))
    values = context.run_cached_task(
        ("precision probe", name),
        lambda: Sample.from_row_count(row_count).collect_rows(describe_column(name), rows),
    )
    values = values[np.isfinite(values)]
    is_short = all(float(f"{value:.8g}") == value for value in values.tolist())
    is_float32 = context.dataset.columns[name].is_single_precision
    return is_float32 or (is_short and bool((values % 1).any()))
