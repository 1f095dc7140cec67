"""The choices that change how a result is reported, but not its estimates."""

from dataclasses import dataclass
from typing import Literal, get_args

from tui_spec.errors import InputError
from tui_spec.formula.terms import Term
from tui_spec.model.spec.options import DEFAULT_CRITERIA, DEFAULT_LEVEL, CriteriaConvention

Purpose = Literal["", "causal", "prediction"]
Role = Literal["control", "proxy", "downstream"]


@dataclass(frozen=True)
class AnalysisSettings:
    """Construction raises InputError for an invalid `level` or `criteria`."""

    level: float = DEFAULT_LEVEL
    criteria: CriteriaConvention = DEFAULT_CRITERIA
    purpose: Purpose = ""
    focus: Term | None = None
    roles: tuple[tuple[Term, Role], ...] = ()

    def __post_init__(self) -> None:
        if not 0 < self.level < 1:
            raise InputError(
                f"level must be a fraction between 0 and 1, such as 0.95; got {self.level:g}."
            )
        if self.criteria not in (conventions := get_args(CriteriaConvention)):
            raise InputError(
                f"{self.criteria!r} is not a convention for criteria: use {', '.join(conventions)}."
            )

    def get_role(self, term: Term) -> Role | None:
        """Return the role assigned to `term`, or None."""
        return next((role for assigned, role in self.roles if assigned.key == term.key), None)

    def is_focus(self, term: Term | None) -> bool:
        """Return whether `term` is the variable of interest."""
        return term is not None and self.focus is not None and self.focus.key == term.key
