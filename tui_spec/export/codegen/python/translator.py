"""Python syntax for expressions and data columns."""

import json
from collections.abc import Iterable, Sequence
from typing import ClassVar, override

from tui_spec.export.codegen.base.builder import format_sequence
from tui_spec.export.codegen.base.translator import ExpressionTranslator
from tui_spec.export.codegen.facts import FactorFacts
from tui_spec.formula.evaluation import MATH_FUNCTIONS


def format_python_string(text: str) -> str:
    """Return a Python string literal for `text`."""
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else ascii(text)


def format_string_list(texts: Iterable[str]) -> str:
    """Return a Python list literal of the strings `texts`."""
    return format_sequence(map(format_python_string, texts))


class PythonTranslator(ExpressionTranslator):
    """Translates expressions into operations on the pandas DataFrame `data`."""

    templates: ClassVar = {
        **{function: f"np.{function}({{}})" for function in MATH_FUNCTIONS},
        "column": 'data["{}"]',
        "define": 'data["{}"] = {}',
        "replace": 'data["{}"] = {}',
        "nan": "np.nan",
        "^": "{} ** {}",
        "neg": "-{}",
        "not": "~({})",
        "missing": "{}.isna()",
        "to_number": "({}).astype(float)",
        "finite": "finite({})",
        "missing_guard": "known({}, {})",
        "mask": "{}.mask({}.isna())",
        "lag": 'lag(data["{}"], {})',
        "parse_date": 'data["{0}"] = (pd.to_datetime(data["{0}"]) - pd.Timestamp("1970")).dt.days',
        "month": "months({})",
        "floor": "np.floor({})",
        "days": "days_of({}, {}, {})",
        "rank": '{}.rank(method="dense") - 1',
        "round": "np.rint({})",
        "remainder": "{} % {}",
        "declare_time": 'clock = data[["{}", "{}"]].astype(float)',
        "sort": 'data = data.sort_values(["{}", "{}"])',
        "assert_row_count": "assert len(data) == {}",
    }
    helper_functions: ClassVar = {
        "finite": """
def finite(values):
    return values.where(np.isfinite(values))
""",
        "missing_guard": '''
def known(condition, *operands):
    """True, false, or missing where an operand is."""
    condition = condition.astype("boolean")
    for operand in operands:
        condition[pd.isna(operand) | np.zeros(len(condition), bool)] = pd.NA
    return condition
''',
        "days": """
def days_of(year, month, day):
    dates = pd.to_datetime(pd.DataFrame({"year": year, "month": month, "day": day}))
    return (dates - pd.Timestamp("1970")).dt.days
""",
        "month": '''
def months(days):
    """Since January 1970."""
    dates = pd.to_datetime(np.floor(days), unit="D").dt
    return (dates.year - 1970) * 12 + dates.month - 1
''',
        "lag": """
def lag(values, periods):
    known = values.set_axis(pd.MultiIndex.from_frame(clock))[clock.notna().all(axis=1).to_numpy()]
    earlier = pd.MultiIndex.from_frame(clock - [0, periods])
    return known.reindex(earlier).set_axis(values.index)
""",
    }

    @override
    def format_string(self, text: str) -> str:
        return format_python_string(text)

    @override
    def format_missing_guard(self, condition: str, operands: Sequence[str]) -> str:
        return self.apply_template("missing_guard", condition, ", ".join(operands))

    @override
    def format_membership(self, subject: str, options: Sequence[str]) -> str:
        return f"{subject}.isin({format_sequence(options)})"

    @override
    def format_group_assignment(self, identifier: str, variables: Sequence[str]) -> str:
        codes = f"data.groupby({format_string_list(variables)}).ngroup()"
        return self.apply_template("define", identifier, codes)

    @override
    def define_factor(self, variable: str, factor: FactorFacts) -> str:
        column = self.format_column(variable)
        self.lines.append(f"base = {self.format_value(factor.base_level)}")
        levels = f"[base, *sorted(set({column}) - {{base}})]"
        return self.define_variable(f"{variable} level", f"pd.Categorical({column}, {levels})")
