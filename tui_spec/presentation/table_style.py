"""Display options and markers of the regression table."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tui_spec.formula.terms import Term, deduplicate_terms
from tui_spec.model.spec.model_spec import ModelSpec

BEST_MARKER = "†"


@dataclass(frozen=True)
class TableStyle:
    """Options that change how a regression table is displayed, but not its numbers."""

    show_stars: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)  # by column, term or coefficient name
    folded_terms: tuple[Term, ...] = ()  # displayed as one row, "controls"

    def get_folded_terms(self, spec: ModelSpec) -> list[Term]:
        """Return the distinct folded terms that `spec` contains."""
        return [term for term in deduplicate_terms(self.folded_terms) if spec.has_term(term)]


DEFAULT_TABLE_STYLE = TableStyle()


def format_model_number(index: int) -> str:
    """Return the column heading of the model at `index`: `(1)` for the first."""
    return f"({index + 1})"
