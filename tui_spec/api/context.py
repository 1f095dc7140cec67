"""Loads the data of an API call and applies its options."""

import contextlib
import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tui_spec.analysis.restriction_input import build_restricted_spec
from tui_spec.api.options import AnalysisOptions, DataInput, validate_options
from tui_spec.data.dataset import Dataset
from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import ReadingWarning
from tui_spec.formula.binding import quote_if_column
from tui_spec.formula.terms import Term, parse_terms
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.model.spec.options import (
    SettingsOptions,
    SpecOptions,
    TextArgument,
    flatten_texts,
    resolve_options,
)
from tui_spec.model.spec.settings import AnalysisSettings
from tui_spec.readers.loading import load_dataset
from tui_spec.runtime import limit_blas_threads

# The stack frames between a warning and the caller of an API function.
_INTERNAL_FILE_PREFIXES = (f"{Path(__file__).parent}{os.sep}", contextlib.__file__)


@dataclass(frozen=True)
class AnalysisContext:
    """An engine, and the options that apply to every model of one call."""

    engine: Engine
    options: AnalysisOptions

    @property
    def dataset(self) -> Dataset:
        """The dataset of `engine`."""
        return self.engine.dataset

    @property
    def settings(self) -> AnalysisSettings:
        """The settings in `options`. Raise InputError if one is invalid."""
        return AnalysisSettings(**resolve_options(self.options, SettingsOptions))

    def parse_spec(self, formula: str) -> ModelSpec:
        """Return the spec of `formula` with `options`. Raise InputError if either is invalid."""
        return build_restricted_spec(
            self.engine, formula, **resolve_options(self.options, SpecOptions)
        )


@contextlib.contextmanager
def open_context(data: DataInput, options: AnalysisOptions) -> Iterator[AnalysisContext]:
    """Yield the context of `data` and `options`, with BLAS limited to one thread.

    Raise TypeError for an unknown option, and InputError if `data` cannot be read.
    """
    validate_options(options)
    dataset = load_dataset(data, options.get("read", ReadOptions()))
    emit_read_warnings(dataset)
    with limit_blas_threads():
        yield AnalysisContext(Engine(dataset), options)


def emit_warnings(messages: Iterable[str], category: type[Warning]) -> None:
    """Issue `messages` as warnings of `category`, attributed to the caller of the API function."""
    for message in messages:
        warnings.warn(message, category, skip_file_prefixes=_INTERNAL_FILE_PREFIXES)


def emit_read_warnings(dataset: Dataset) -> None:
    """Issue a ReadingWarning for each warning in the read report of `dataset`."""
    if dataset.read_report:
        emit_warnings(dataset.read_report.warnings, ReadingWarning)


def parse_term_argument(argument: TextArgument, dataset: Dataset) -> list[Term]:
    """Return the terms in `argument`, whose strings are column names or terms in formula syntax.

    Raise InputError for a syntax error or a column that `dataset` does not have.
    """
    return [
        term
        for text in flatten_texts(argument)
        for term in parse_terms(quote_if_column(text, dataset), dataset)
    ]
