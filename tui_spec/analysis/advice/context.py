"""The inputs that every advice rule receives."""

from dataclasses import dataclass

from tui_spec.analysis.advice.findings import Significance
from tui_spec.model.engine import Engine
from tui_spec.model.results import Estimates, Fit, HypothesisTest, NotApplicable
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.settings import AnalysisSettings

# Above this many design-matrix cells, rules skip the work that needs another pass over the rows.
_MAX_SMALL_CELL_COUNT = 200_000


@dataclass(frozen=True)
class AdviceContext:
    """The current fit, the previous one and the engine that produced them."""

    engine: Engine
    fit: Fit
    settings: AnalysisSettings
    previous: Estimates | None

    @property
    def spec(self) -> ModelSpec:
        """The specification of the current fit."""
        return self.fit.spec

    @property
    def is_prediction(self) -> bool:
        """Whether the purpose of the analysis is prediction."""
        return self.settings.purpose == "prediction"

    @property
    def is_small(self) -> bool:
        """Whether another pass over the rows is fast enough to run after every toggle."""
        return self.fit.nobs * (len(self.fit.coefficients) + 1) <= _MAX_SMALL_CELL_COUNT

    def get_rejection(self, test: HypothesisTest | NotApplicable) -> Significance | None:
        """Return the significance of `test` if it rejects at the settings' level, or else None."""
        if isinstance(test, HypothesisTest) and test.is_rejected(self.settings.level):
            return Significance(test.p_value, self.settings.level)
        return None
