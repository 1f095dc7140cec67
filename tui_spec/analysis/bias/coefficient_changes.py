"""Matching and ranking of the coefficients that two models share."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from tui_spec.model.results import Coefficient, Estimates
from tui_spec.model.spec.settings import AnalysisSettings


@dataclass(frozen=True)
class CoefficientChange:
    """One coefficient in two models, each estimated on its own sample."""

    before: Coefficient
    after: Coefficient

    @property
    def difference(self) -> float:
        """The estimate in `after` minus the estimate in `before`."""
        return self.after.estimate - self.before.estimate

    @property
    def relative_difference(self) -> float | None:
        """`difference` over the estimate in `before`, or None if that is zero."""
        return self.difference / self.before.estimate if self.before.estimate else None

    @property
    def standardized_difference(self) -> float:
        """The absolute difference over the smaller standard error, which is unit-free.

        Without standard errors, the divisor is the larger absolute estimate.
        """
        coefficients = (self.before, self.after)
        scale = min(
            (coefficient.std_error for coefficient in coefficients if coefficient.std_error),
            default=max(abs(self.before.estimate), abs(self.after.estimate)),
        )
        return abs(self.difference) / scale if scale else 0.0


def match_coefficients(before: Estimates, after: Estimates) -> list[CoefficientChange]:
    """Return the change in each coefficient of both `before` and `after`, in `after`'s order."""
    before_by_key = {_get_key(coefficient): coefficient for coefficient in before.coefficients}
    return [
        CoefficientChange(previous, coefficient)
        for coefficient in after.coefficients
        if (previous := before_by_key.get(_get_key(coefficient)))
    ]


def select_leading_change(
    changes: Sequence[CoefficientChange], settings: AnalysisSettings
) -> CoefficientChange | None:
    """Return the change with the largest standardized difference, or None if `changes` is empty.

    The focus of `settings` takes precedence over other slopes, and slopes over the intercept.
    """
    focus_changes = [change for change in changes if settings.is_focus(change.after.source)]
    slope_changes = [change for change in changes if change.after.source]
    return max(
        focus_changes or slope_changes or changes,
        key=lambda change: change.standardized_difference,
        default=None,
    )


def _get_key(coefficient: Coefficient) -> tuple[Hashable, str]:
    """Return a key that ignores the order of factors, so that `a:b` matches `b:a`."""
    source = coefficient.source
    return source and source.key, ":".join(sorted(coefficient.term.split(":")))
