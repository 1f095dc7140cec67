"""The syntax tree of formulas, filters and restrictions, and its canonical text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import override

from tui_spec.data.column import format_exact_number

IDENTIFIER_PATTERN = re.compile(r"[^\W\d][\w.]*")
INTERCEPT = "(intercept)"
KEYWORDS = ("and", "or", "not", "in")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
EQUALITIES = ("==", "!=", "in")
LOGICAL_OPERATORS = (*COMPARISONS, "in", "and", "or", "not", "missing")
TERM_OPERATORS = ("+", "*", ":")

_PRECEDENCE = {
    "or": 1,
    "and": 2,
    "not": 3,
    **dict.fromkeys((*COMPARISONS, "in"), 4),
    "+": 5,
    "*": 6,
    "/": 6,
    ":": 7,
    "neg": 8,
    "^": 9,
}
_ATOM_PRECEDENCE = 10


@dataclass(frozen=True)
class Expr:
    """A node of the syntax tree. `op` is an operator, a function's name, or one of these:

    - "name", "number", "text": a leaf, with its content in `value`;
    - "call": an unbound call of the function `value`;
    - "levels": a column of a categorical type, whereas "C" converts to categorical;
    - "level": one dummy variable in a restriction, `args[0][value]`.

    "+", "and" and "or" take any number of arguments, and `a - b` is a sum with a "neg".
    """

    op: str
    args: tuple[Expr, ...] = ()
    value: str | float = ""
    position: int = field(default=0, compare=False)  # character offset in the parsed text
    source: str = field(default="", compare=False)  # a number's source text: 1.10, 007

    @override
    def __str__(self) -> str:
        return self._text

    @override
    def __repr__(self) -> str:
        return f"Expr({self._text!r})"

    @override
    def __hash__(self) -> int:
        return hash(self._text)

    @cached_property
    def _text(self) -> str:
        return _format_expression(self)

    @cached_property
    def depth(self) -> int:
        """The height of the tree; 1 for a leaf."""
        return 1 + max((arg.depth for arg in self.args), default=0)

    @property
    def is_categorical(self) -> bool:
        """Whether this bound factor is coded as dummy variables."""
        return self.op in ("C", "levels")

    @property
    def has_declared_base(self) -> bool:
        """Whether this is `C(variable, base=...)`."""
        return self.op == "C" and len(self.args) == 2

    @property
    def inner(self) -> Expr:
        """The variable of a categorical factor; for any other expression, the expression itself."""
        return self.args[0] if self.is_categorical else self

    @property
    def factor_text(self) -> str:
        """The canonical text as a factor of a formula, where arithmetic needs `I(...)`."""
        # A variable exponent needs I(...), since among fixed effects a^b is fixest's interaction.
        is_power = self.op == "^" and not self.args[1].columns and not self.is_crossing
        return str(self) if is_power else _format_atom(self)

    @cached_property
    def is_constant(self) -> bool:
        """Whether the tree has no name, unbound call, lag or difference."""
        return self.op not in ("name", "call", "lag", "diff") and all(
            arg.is_constant for arg in self.args
        )

    @cached_property
    def has_lag(self) -> bool:
        """Whether the expression reads an earlier period, through `lag` or `diff`."""
        return self.op in ("lag", "diff") or any(arg.has_lag for arg in self.args)

    @property
    def is_crossing(self) -> bool:
        """Whether, as a term, this is R's `(a + b)^2`: all interactions up to that order."""
        base, exponent = self.base_and_exponent
        is_order = base is not self and exponent >= 1 and exponent.is_integer()
        is_term_group = base.op in TERM_OPERATORS and _is_term_list(base)
        return is_order and (is_term_group or base.is_crossing)

    @property
    def base_and_exponent(self) -> tuple[Expr, float]:
        """(x, 2) for x^2, and (self, 1) if this is not a power with a literal exponent."""
        if self.op == "^" and self.args[1].op == "number":
            return self.args[0], float(self.args[1].value)
        return self, 1.0

    def walk(self) -> Iterator[Expr]:
        """Yield this node and its descendants in pre-order."""
        yield self
        for arg in self.args:
            yield from arg.walk()

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The distinct names of the columns that the expression reads, in order of occurrence."""
        return tuple(dict.fromkeys(str(node.value) for node in self.walk() if node.op == "name"))


def _is_term_list(expr: Expr) -> bool:
    """Return whether `expr` lists terms. With -, / or a number it is arithmetic: (exper - 10)."""
    if expr.op in TERM_OPERATORS:
        return all(map(_is_term_list, expr.args))
    return expr.op not in ("neg", "/") and not expr.is_constant


def build_name(column_name: str) -> Expr:
    """Return the leaf that refers to the column `column_name`."""
    return Expr("name", value=column_name)


def build_number(value: float) -> Expr:
    """Return the numeric literal `value`."""
    return Expr("number", value=float(value))


def build_text(text: str) -> Expr:
    """Return the string literal `text`."""
    return Expr("text", value=text)


def build_call(op: str, *args: Expr) -> Expr:
    """Return the bound node that applies the operator or function `op` to `args`."""
    return Expr(op, args)


def build_power(base: Expr, exponent: float) -> Expr:
    """Return `base^exponent`, or `base` itself if `exponent` is 1."""
    return base if exponent == 1 else build_call("^", base, build_number(exponent))


def quote_name(column_name: str) -> str:
    """Return `column_name`, in backticks if it is a keyword or not an identifier."""
    if IDENTIFIER_PATTERN.fullmatch(column_name) and column_name not in KEYWORDS:
        return column_name
    return "`" + column_name.replace("`", "``") + "`"


def quote_text(text: str) -> str:
    """Return `text` in double quotes, with quotes and backslashes escaped."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def format_level(factor: Expr, level: str) -> str:
    """Return the name of `factor`'s dummy for `level`: `region[West]`, quoted if necessary."""
    needs_quotes = "]" in level or level[:1] in "\"'" or level != level.strip()
    return f"{_format_atom(factor.inner)}[{quote_text(level) if needs_quotes else level}]"


def _get_precedence(expr: Expr) -> int:
    return _PRECEDENCE.get(expr.op, _ATOM_PRECEDENCE)


def _format_atom(expr: Expr) -> str:
    """Return the text of `expr`, inside I(...) if its root is an operator."""
    return str(expr) if _get_precedence(expr) == _ATOM_PRECEDENCE else f"I({expr})"


def _format_expression(expr: Expr) -> str:
    op, args, precedence = expr.op, expr.args, _get_precedence(expr)

    def format_operand(arg: Expr, outer_precedence: int = precedence) -> str:
        return str(arg) if _get_precedence(arg) > outer_precedence else f"({arg})"

    match op:
        case "name":
            return quote_name(str(expr.value))
        case "number":
            return format_exact_number(float(expr.value))
        case "text":
            return quote_text(str(expr.value))
        case "call":
            return f"{expr.value}({', '.join(map(str, args))})"
        case "levels":
            return str(args[0])
        case "level":
            return format_level(args[0], str(expr.value))
        case "C" if len(args) == 2:
            return f"C({args[0]}, base={args[1]})"
        case "neg":
            return f"-{format_operand(args[0])}"
        case "not":
            return f"not {format_operand(args[0])}"
        case "+":
            return format_operand(args[0]) + "".join(
                f" - {format_operand(arg.args[0])}"
                if arg.op == "neg"
                else f" + {format_operand(arg)}"
                for arg in args[1:]
            )
        case "*" | "/" | ":":
            return f"{format_operand(args[0], precedence - 1)}{op}{format_operand(args[1])}"
        case "^":
            return f"{format_operand(args[0])}^{format_operand(args[1], _PRECEDENCE[':'])}"
        case "in":
            return f"{format_operand(args[0])} in [{', '.join(map(str, args[1:]))}]"
    if op in _PRECEDENCE:
        return f" {op} ".join(map(format_operand, args))
    return f"{op}({', '.join(map(str, args))})"
