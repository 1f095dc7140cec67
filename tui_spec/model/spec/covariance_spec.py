"""The choice of standard errors."""

import re
from dataclasses import dataclass
from typing import override

from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.formula.binding import quote_if_column
from tui_spec.formula.terms import Term, deduplicate_terms, parse_groupings
from tui_spec.model.spec.options import DEFAULT_COVARIANCE_KIND, HC_KINDS

MAX_HAC_LAGS = 10_000


@dataclass(frozen=True)
class CovarianceSpec:
    """A type of standard error, with its parameters."""

    kind: str = DEFAULT_COVARIANCE_KIND  # "classical", one of HC_KINDS, "cluster" or "hac"
    clusters: tuple[Term, ...] = ()
    lags: int | None = None  # for "hac"; None selects the default for the sample

    @override
    def __str__(self) -> str:
        """Return the text that `parse` accepts."""
        argument = ",".join(map(str, self.clusters)) if self.lags is None else str(self.lags)
        return f"{self.kind}:{argument}" if argument else self.kind

    @property
    def needs_time(self) -> bool:
        """Whether the estimator pairs rows by their time."""
        return self.kind == "hac"

    @property
    def is_classical(self) -> bool:
        """Whether the estimator assumes homoskedastic, uncorrelated errors."""
        return self.kind == "classical"

    @property
    def allows_serial_correlation(self) -> bool:
        """Whether the estimator is robust to correlation between a unit's rows."""
        return self.needs_time or bool(self.clusters)

    @classmethod
    def parse(cls, text: str, dataset: Dataset) -> CovarianceSpec:
        """Return the choice that `text`, a value of `--se`, names. Raise InputError if invalid."""
        kind, _, argument = (part.strip() for part in text.partition(":"))
        kind = kind.lower()
        if kind in ("classical", "hac", *HC_KINDS) and not argument:
            return cls(kind)
        if kind == "hac":
            if not (argument.isdecimal() and len(argument) < 9 and int(argument) <= MAX_HAC_LAGS):
                raise InputError(f"hac takes 0 to {MAX_HAC_LAGS:,} lags, not {argument!r}.")
            return cls(kind, lags=int(argument))
        if kind == "cluster" and argument:
            items = _split_at_commas(quote_if_column(argument, dataset))
            clusters = deduplicate_terms(
                t for item in items for t in parse_groupings(item, dataset)
            )
            if len(clusters) > 2:
                raise InputError(
                    f"Standard errors can be clustered one or two ways, not {len(clusters)}."
                )
            return cls(kind, clusters)
        raise InputError(
            f"{text!r} is not a kind of standard error. "
            "Choose classical, hc0, hc1, hc2, hc3, cluster:A, cluster:A,B, hac or hac:LAGS."
        )


def _split_at_commas(text: str) -> list[str]:
    """Split `text` at the commas outside backticks, quotes and brackets."""
    items, start, depth = [], 0, 0
    for token in re.finditer(r"""`[^`]*`|"(?:[^"\\]|\\.)*"|[][(),]""", text):
        depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
        if token[0] == "," and not depth:
            items.append(text[start : token.start()].strip())
            start = token.end()
    return [*items, text[start:].strip()]
