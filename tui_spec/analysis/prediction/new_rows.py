"""Parsing of the values to predict at, from text, mappings or a table, into the data's encoding."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np
import pandas as pd

from tui_spec.analysis.prediction.requirements import InputVariable, list_input_variables
from tui_spec.data.arrays import Floats
from tui_spec.data.column import ColumnSchema, format_exact_number
from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.formula.literals import encode_value
from tui_spec.formula.terms import parse_term

MAX_NEW_ROWS = 1_000_000

PredictionPoint = str | Mapping[str, object]

_ASSIGNMENT_PATTERN = re.compile(
    r"""(?P<name>(?:`[^`]*`|\([^=]*\)|[^=,`])++) = \s*+
    (?: "(?P<double>[^"]*)"\s*+ | '(?P<single>[^']*)'\s*+ | (?P<bare>[^,]*) ) (?:,\s*|$)""",
    re.VERBOSE,
)
_RAW_VARIABLE_OPERATORS = ("name", "lag", "number", "num")


@dataclass(frozen=True, eq=False)
class NewRows:
    """The rows to predict at."""

    row_count: int
    values: Mapping[InputVariable, Floats]  # NaN where a row provides no value
    table_name: str = ""  # empty unless the rows were read from a table

    def build_error(self, row_index: int, message: str) -> InputError:
        """Return an error with `message`, prefixed by the row unless it is a single point."""
        if self.table_name:
            return InputError(f"Row {row_index + 1} of {self.table_name}: {message}")
        prefix = "" if self.row_count == 1 else f"Prediction {row_index + 1}: "
        return InputError(prefix + message)


def parse_assignments(text: str) -> dict[str, str]:
    """Return the names and values in `text`, such as `educ=16, region="North, East"`.

    Raise InputError if `text` is malformed or repeats a name.
    """
    assignments: dict[str, str] = {}
    text, offset = text.strip(), 0
    while offset < len(text):
        match = _ASSIGNMENT_PATTERN.match(text, offset)
        if not match:
            fragment = text[offset:].split(",")[0]
            raise InputError(
                f"{fragment!r} is not NAME=VALUE. Write values as in educ=16,exper=10."
            )
        name, offset = match["name"].strip(), match.end()
        if name in assignments:
            raise InputError(f"{name} is given twice.")
        assignments[name] = match["double"] or match["single"] or (match["bare"] or "").strip()
    return assignments


def parse_points(points: Sequence[PredictionPoint], dataset: Dataset) -> NewRows:
    """Return one row for each of `points`, encoded as in `dataset`.

    Raise InputError if a name is not a raw column or a lag of one, or a value is invalid.
    """
    values: dict[InputVariable, Floats] = {}
    for row_index, point in enumerate(points):
        if not isinstance(point, str | Mapping):
            raise InputError(f'at must be a mapping or text such as "educ=16"; got {point!r}.')
        for name, value in (parse_assignments(point) if isinstance(point, str) else point).items():
            variable = _parse_variable(str(name), dataset)
            if variable not in values:
                values[variable] = np.full(len(points), np.nan)
            if not np.isnan(values[variable][row_index]):
                raise InputError(f"{variable} is given twice.")
            values[variable][row_index] = _encode_scalar(dataset.columns[variable.column], value)
    return NewRows(len(points), values)


def read_new_rows(table: Dataset, dataset: Dataset, variables: Iterable[InputVariable]) -> NewRows:
    """Return those of `variables` that are columns of `table`, encoded as in `dataset`.

    Raise InputError if `table` has more than MAX_NEW_ROWS rows, or a value is invalid.
    """
    if table.row_count > MAX_NEW_ROWS:
        raise InputError(
            f"{table.name} has {table.row_count:,} rows to predict; the limit is {MAX_NEW_ROWS:,}."
        )
    try:
        values = {
            variable: _recode_column(table, name, dataset.columns[variable.column])
            for variable in variables
            if (name := table.find_column_name(str(variable)))
            # If `dataset` has both x and X, only an exact name matches.
            and (name == str(variable) or name not in dataset.columns)
        }
    except InputError as error:
        raise InputError(f"In {table.name}: {error}") from None
    return NewRows(table.row_count, values, table.name)


def _parse_variable(text: str, dataset: Dataset) -> InputVariable:
    factors = [factor.inner for factor in parse_term(text, dataset).factors]
    variables = list_input_variables(*factors)
    if len(factors) > 1 or any(
        node.op not in _RAW_VARIABLE_OPERATORS for node in factors[0].walk()
    ):
        names = " and ".join(map(str, variables))
        raise InputError(
            f"A prediction takes untransformed values: give {names} instead of {text}."
        )
    return variables[0]


def _encode_scalar(column: ColumnSchema, value: object) -> float:
    if not pd.api.types.is_scalar(value):
        raise InputError(f"{column.name} must have a single value per prediction; got {value!r}.")
    if pd.isna(value) or value == "":
        return np.nan
    is_boolean_label = column.kind == "text" and isinstance(value, bool | np.bool_)
    if isinstance(value, Real | np.bool_) and not is_boolean_label:
        # An integer is not converted to float, since it may be a long identifier.
        value = int(value) if isinstance(value, Integral) else format_exact_number(float(value))
    return encode_value(column, str(value))


def _recode_column(table: Dataset, name: str, target: ColumnSchema) -> Floats:
    """Return the column `name` of `table` in the encoding of `target`."""
    source = table.columns[name]
    if source.read_error:
        raise InputError(source.read_error)
    values = table.source.read_column(name, slice(0, table.row_count))
    if source.kind == target.kind != "text":
        return values
    codes, distinct_values = pd.factorize(values)
    category_codes = {text: float(code) for code, text in enumerate(target.categories)}
    encoded = [
        category_codes[text] if text in category_codes else encode_value(target, text)
        for text in map(source.format_value, distinct_values)
    ]
    return np.array([*encoded, np.nan])[codes]
