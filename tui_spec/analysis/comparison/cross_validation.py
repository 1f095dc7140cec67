"""Leave-one-out and hold-out RMSE of several models on the same rows, without refitting."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache, partial, reduce
from hashlib import sha256
from math import sqrt
from operator import add, getitem

import numpy as np

from tui_spec.analysis.comparison.holdout_errors import describe_holdout_errors, get_model_key
from tui_spec.analysis.comparison.holdout_splits import iterate_splits
from tui_spec.analysis.leverage import LEVERAGE_NOT_APPLICABLE, describe_loo_errors, has_leverage
from tui_spec.compute.row_values import RowValues, map_rows
from tui_spec.compute.tasks import PartitionTask
from tui_spec.data.arrays import Bools, Floats
from tui_spec.formula.terms import Term
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.ols import OlsModel
from tui_spec.model.results import NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec

_NO_TRAINING_ROWS = NotApplicable("too few observations are left to fit")


@dataclass(frozen=True)
class ValidationResult:
    """The out-of-sample RMSE of each of several models, on the same rows."""

    rmse: tuple[float | NotApplicable, ...]
    predicted_row_count: int
    skipped_row_count: int  # rows that at least one model cannot predict from the training rows
    split_description: str = ""  # empty for leave-one-out


@dataclass(frozen=True)
class _ErrorSums:
    sse: float
    total_weight: float
    predicted_count: int
    skipped_count: int
    skipped_digest: bytes  # equal for equal sets of skipped rows

    def __add__(self, other: _ErrorSums) -> _ErrorSums:
        return _ErrorSums(*map(add, vars(self).values(), vars(other).values(), strict=True))


def compute_loocv_rmse(engine: Engine, specs: Sequence[ModelSpec]) -> ValidationResult:
    """Return the leave-one-out RMSE of each of `specs`, which must have the same sample."""
    models = {spec: engine.get_ols_model(spec) for spec in specs if has_leverage(spec)}
    if not models:
        row_count = engine.get_model(specs[0]).sample.row_count
        return ValidationResult((LEVERAGE_NOT_APPLICABLE,) * len(specs), row_count, 0)
    result = _validate_models(
        list(models.values()), lambda: [describe_loo_errors(model) for model in models.values()]
    )
    rmse_by_spec = dict(zip(models, result.rmse, strict=True))
    return ValidationResult(
        tuple(rmse_by_spec.get(spec, LEVERAGE_NOT_APPLICABLE) for spec in specs),
        result.predicted_row_count,
        result.skipped_row_count,
    )


def compute_holdout_rmse(
    engine: Engine, specs: Sequence[ModelSpec], clusters: Sequence[Term]
) -> ValidationResult:
    """Return the hold-out RMSE of each of `specs`, which must have the same sample.

    The split is the first of `iterate_splits` in which at least half of the rows are predicted.
    """
    models = [engine.get_ols_model(spec) for spec in specs]
    for split in iterate_splits(models[0].frame, specs, clusters):
        describe_errors = partial(describe_holdout_errors, models, split)
        result = _validate_models(models, describe_errors, split.description, split.is_held_out)
        if result.skipped_row_count <= result.predicted_row_count:
            break
    return result


def _validate_models(
    models: Sequence[OlsModel],
    describe_errors: Callable[[], list[RowValues[Floats]]],
    split_description: str = "",
    is_held_out: RowValues[Bools] | None = None,
) -> ValidationResult:
    """Return the RMSE of `models` on the rows that all of them predict.

    `describe_errors` gives each model's weighted errors at `is_held_out`, or else at every row.
    It is called only if a sum is not cached.
    """
    context, sample = models[0].context, models[0].sample
    get_errors = cache(describe_errors)

    def sum_errors(
        indices: Sequence[int], skipping_indices: dict[bytes, int]
    ) -> dict[int, _ErrorSums]:
        """Return the sums for `indices`, without the rows that `skipping_indices` skip."""
        keys: list[Hashable] = [
            ("errors", split_description, get_model_key(models[index]), frozenset(skipping_indices))
            for index in indices
        ]

        @cache
        def describe_skipped_rows() -> RowValues[Bools] | None:
            errors = [get_errors()[index] for index in skipping_indices.values()]
            return map_rows(_mark_any_missing, errors).retain() if errors else None

        def build_task(key: Hashable) -> PartitionTask[_ErrorSums]:
            index = indices[keys.index(key)]
            weights = models[index].frame.weights
            if weights is not None and is_held_out is not None:
                weights = map_rows(getitem, weights, is_held_out)
            return sample.reduce_rows(
                _sum_errors, get_errors()[index], weights, describe_skipped_rows()
            )

        return dict(zip(indices, context.run_cached_tasks(keys, build_task), strict=True))

    sums = sum_errors(range(len(models)), {})
    # One model's index for each distinct set of skipped rows.
    skipping_indices = {
        model_sums.skipped_digest: index
        for index, model_sums in sums.items()
        if model_sums.skipped_count
    }
    if skipping_indices and all(model_sums.predicted_count for model_sums in sums.values()):
        stale_indices = [
            index
            for index, model_sums in sums.items()
            if {model_sums.skipped_digest} != skipping_indices.keys()
        ]
        sums |= sum_errors(stale_indices, skipping_indices)
    counts = min(sums.values(), key=lambda model_sums: model_sums.predicted_count)
    rmse = tuple(
        _compute_rmse(model, sums[index]) if counts.predicted_count else _NO_TRAINING_ROWS
        for index, model in enumerate(models)
    )
    return ValidationResult(rmse, counts.predicted_count, counts.skipped_count, split_description)


def _compute_rmse(model: OlsModel, sums: _ErrorSums) -> float:
    # The errors of a perfect fit are only rounding error.
    return 0.0 if model.is_perfect else sqrt(sums.sse / sums.total_weight)


def _mark_any_missing(errors: list[Floats]) -> Bools:
    return reduce(np.logical_or, map(np.isnan, errors))


def _sum_errors(errors: Floats, weights: Floats | None, is_excluded: Bools | None) -> _ErrorSums:
    is_skipped = np.isnan(errors)
    if is_excluded is not None:
        is_skipped |= is_excluded
    if skipped_count := int(np.count_nonzero(is_skipped)):
        errors = errors[~is_skipped]
        weights = None if weights is None else weights[~is_skipped]
    return _ErrorSums(
        sse=float(errors @ errors),
        total_weight=len(errors) if weights is None else float(weights.sum()),
        predicted_count=len(errors),
        skipped_count=skipped_count,
        skipped_digest=sha256(np.packbits(is_skipped).data).digest(),
    )
