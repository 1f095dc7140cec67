"""R syntax for expressions and data columns."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, override

from tui_spec.export.codegen.base.builder import format_sequence
from tui_spec.export.codegen.base.translator import ExpressionTranslator
from tui_spec.export.codegen.facts import FactorFacts
from tui_spec.formula.evaluation import MATH_FUNCTIONS


def format_r_string(text: str) -> str:
    """Return an ASCII-only R string literal for `text`."""
    return f'"{"".join(map(_escape_character, text))}"'


def _escape_character(character: str) -> str:
    if not " " <= character <= "~":
        return rf"\U{{{ord(character):x}}}"
    return f"\\{character}" if character in '\\"' else character


def format_vector(items: Iterable[object]) -> str:
    """Return an R vector of `items`, which are numbers or code."""
    return format_sequence(items, "c(", ")")


def format_string_vector(texts: Iterable[str]) -> str:
    """Return an R vector of the strings `texts`."""
    return format_vector(map(format_r_string, texts))


class RTranslator(ExpressionTranslator):
    """Translates expressions into operations on the data frame `data`."""

    templates: ClassVar = {
        **{function: f"{function}({{}})" for function in MATH_FUNCTIONS},
        "column": "data${}",
        "define": "data${} <- {}",
        "replace": "data${} <- {}",
        "nan": "NA_real_",
        "^": "{}^{}",
        "neg": "-{}",
        "not": "!({})",
        "missing": "is.na({})",
        "to_number": "as.numeric({})",
        "finite": "finite({})",
        "mask": "replace({}, is.na({}), NA)",
        "groups": "groups({})",
        "lag": "lagged(data${}, {})",
        "parse_date": "data${0} <- as.numeric(as.Date(data${0}))",
        "month": "months_of({})",
        "floor": "floor({})",
        "days": "as.numeric(ISOdate({}, {}, {}, 0)) / 86400",
        "rank": "match({0}, sort(unique({0}))) - 1",
        "round": "round({})",
        "remainder": "{} %% {}",
        "declare_time": 'clock <- data[c("{}", "{}")]',
        "sort": "data <- data[order(data${}, data${}), ]",
        "assert_row_count": "stopifnot(nrow(data) == {})",
    }
    helper_functions: ClassVar = {
        "finite": """\
finite <- function(x) {
  x <- suppressWarnings(x)
  replace(x, !is.finite(x), NA)
}""",
        "groups": """\
groups <- function(...) {
  key <- do.call(paste, lapply(list(...), function(x) match(x, x)))
  match(key, key)
}""",
        "month": """\
months_of <- function(days) {
  dates <- as.POSIXlt(as.Date(floor(days), origin = "1970-01-01"))
  (dates$year - 70) * 12 + dates$mon
}""",
        "lag": """\
lagged <- function(x, periods) {
  key <- function(period) ifelse(is.na(period), NA, sprintf("%.0f %.0f", clock[[1]], period + 0))
  x[match(key(clock[[2]] - periods), key(clock[[2]]), incomparables = NA)]
}""",
    }

    @override
    def format_string(self, text: str) -> str:
        return format_r_string(text)

    @override
    def format_missing_guard(self, condition: str, operands: Sequence[str]) -> str:
        # R's comparisons propagate missing values, except for %in%.
        is_membership = condition.startswith(f"{operands[0]} %in% ")
        return self.apply_template("mask", condition, operands[0]) if is_membership else condition

    @override
    def format_membership(self, subject: str, options: Sequence[str]) -> str:
        return f"{subject} %in% {format_vector(options)}"

    @override
    def format_group_assignment(self, identifier: str, variables: Sequence[str]) -> str:
        codes = self.apply_template("groups", ", ".join(map(self.format_column, variables)))
        return self.apply_template("define", identifier, codes)

    @override
    def define_factor(self, variable: str, factor: FactorFacts) -> str:
        base_level = self.format_value(factor.base_level)
        if not isinstance(factor.base_level, str):
            base_level = f"as.character({base_level})"
        code = f"relevel(factor(data${variable}), ref = {base_level})"
        return self.define_variable(f"{variable} level", code)
