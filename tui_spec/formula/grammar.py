"""The grammar of the formula language. Text is parsed to an `Expr`, never evaluated as Python."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from unicodedata import normalize

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from tui_spec.errors import InputError
from tui_spec.formula.expression import IDENTIFIER_PATTERN, INTERCEPT, KEYWORDS, Expr

MAX_LENGTH = 100_000
MAX_DEPTH = 50
# No name or category contains these, and an error that quoted one could inject terminal escapes.
_CONTROL_CHARACTERS = r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_CONTEXT_WIDTH = 36  # characters displayed on each side of an error's position

# The names after -> are methods of _ExpressionBuilder.
_GRAMMAR = rf"""
?start: disjunction | disjunction "~" conjunction ("|" conjunction)* -> build_formula
?disjunction: conjunction | conjunction ((_OR | "|" | "||") conjunction)+ -> build_or
?conjunction: negation | negation ((_AND | "&" | "&&") negation)+ -> build_and
?negation: comparison | (_NOT | "!") negation -> build_not
?comparison: sum | sum (COMPARE sum)+ -> build_comparison
    | sum _IN members -> build_in | sum _NOT _IN members -> build_not_in
members: "[" unary ("," unary)* "]" -> collect_members
    | "(" unary ("," unary)* ")" -> collect_members
?sum: product | product ((PLUS | MINUS) product)+ -> build_sum
?product: interaction | product (STAR | SLASH) interaction -> build_binary
?interaction: unary | interaction COLON unary -> build_binary
?unary: power | MINUS unary -> build_negative | "+" unary
?power: atom | atom CARET unary -> build_binary
?atom: reference | reference LEVEL -> build_level | NUMBER -> build_number | TEXT -> build_text
    | "(" disjunction ")"
?reference: NAME -> build_name | INTERCEPT -> build_intercept | QUOTED -> build_quoted_name
    | NAME "(" (disjunction ("," disjunction)*)? ")" -> build_call

_OR.2: /or(?![\w.])/
_AND.2: /and(?![\w.])/
_NOT.2: /not(?![\w.])/
_IN.2: /in(?![\w.])/
COMPARE: "==" | "!=" | "<=" | ">=" | "<" | ">" | "="
INTERCEPT.2: "(intercept)"i
PLUS: "+"
MINUS: "-" | "−"
CARET.2: "^" | "**"
STAR: "*"
SLASH: "/"
COLON: ":"
NAME: /{IDENTIFIER_PATTERN.pattern}/
QUOTED: /`(?:[^`]|``)*`/
NUMBER: /(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?/
TEXT: /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/s
LEVEL: /\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\]/s
%ignore /\s+/
"""


class FormulaError(InputError):
    """An error at the character offset `position` of the parsed text."""

    def __init__(self, message: str, position: int) -> None:
        super().__init__(message)
        self.position = position


@contextmanager
def annotate_error_position(text: str) -> Iterator[None]:
    """Re-raise a FormulaError with an excerpt of `text` and a caret under the error's position."""
    try:
        yield
    except FormulaError as error:
        start, stop = max(0, error.position - _CONTEXT_WIDTH), error.position + _CONTEXT_WIDTH
        excerpt = re.sub(rf"\s|{_CONTROL_CHARACTERS}", " ", text[start:stop])
        caret = " " * (error.position - start) + "^"
        raise FormulaError(f"{error}\n  {excerpt}\n  {caret}", error.position) from None


def parse_expression(text: str) -> Expr:
    """Return the unbound tree of `text`, or raise InputError.

    A formula's root is "~", whose arguments are the outcome and the parts separated by |.
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"The text has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    if match := re.search(_CONTROL_CHARACTERS, text):
        raise FormulaError(f"The control character {match[0]!r} cannot be used.", match.start())
    try:
        tree = _get_parser().parse(text)
    except UnexpectedInput as error:
        raise _build_syntax_error(text, error) from None
    assert isinstance(tree, Expr)
    return tree


def _build_syntax_error(text: str, error: UnexpectedInput) -> FormulaError:
    position = error.pos_in_stream or 0
    if not isinstance(error, UnexpectedToken):
        unexpected = text[position]
        if unexpected in "`\"'":
            return FormulaError(f"This {unexpected} is never closed.", position)
    elif error.token.type == "$END":
        expected = "a closing bracket" if text.count("(") > text.count(")") else "a name or number"
        return FormulaError(f"The text ends where {expected} should follow.", len(text.rstrip()))
    else:
        unexpected = str(error.token)
    function_names = re.findall(rf"(?<![\w.])({IDENTIFIER_PATTERN.pattern})\(", text[:position])
    if function_names and unexpected == ".":
        return FormulaError(
            f"Code cannot be run here: {function_names[-1]}(...) is followed by a dot.", position
        )
    message = f"{unexpected[:_CONTEXT_WIDTH]!r} was not expected here."
    if unexpected[0].isalnum() and unexpected not in KEYWORDS:
        message += " Terms are joined with +, and a name with spaces goes in `backticks`."
    return FormulaError(message, position)


def _build_node(op: str, *args: Expr, token: Token | None = None, value: str | float = "") -> Expr:
    """Return a node at the position of `token`, or by default of its first argument."""
    node = Expr(op, args, value, args[0].position if token is None else token.start_pos or 0)
    if node.depth > MAX_DEPTH:
        raise FormulaError(
            f"The expression is nested more than {MAX_DEPTH} deep, the limit.", node.position
        )
    return node


def _unquote_text(text: str) -> str:
    return normalize("NFC", re.sub(r"\\([\\\"'])", r"\1", text[1:-1]))


def _separate_operators(children: tuple[Expr | Token, ...]) -> tuple[list[Token], list[Expr]]:
    """Return the operator tokens and the operands among `children`."""
    operators = [child for child in children if isinstance(child, Token)]
    return operators, [child for child in children if isinstance(child, Expr)]


@v_args(inline=True)
class _ExpressionBuilder(Transformer[Token, Expr]):
    """Lark's callbacks. Each returns the node for one alternative of the grammar."""

    def build_formula(self, outcome: Expr, *parts: Expr) -> Expr:
        return _build_node("~", outcome, *parts)

    def build_or(self, *operands: Expr) -> Expr:
        return _build_node("or", *operands)

    def build_and(self, *operands: Expr) -> Expr:
        return _build_node("and", *operands)

    def build_not(self, operand: Expr) -> Expr:
        return _build_node("not", operand)

    def build_comparison(self, *children: Expr | Token) -> Expr:
        operators, operands = _separate_operators(children)
        comparisons = [
            _build_node("==" if operator == "=" else str(operator), *pair, token=operator)
            for operator, pair in zip(operators, pairwise(operands), strict=True)
        ]
        return comparisons[0] if len(comparisons) == 1 else _build_node("and", *comparisons)

    def collect_members(self, *members: Expr) -> tuple[Expr, ...]:
        return members

    def build_in(self, operand: Expr, members: tuple[Expr, ...]) -> Expr:
        return _build_node("in", operand, *members)

    def build_not_in(self, operand: Expr, members: tuple[Expr, ...]) -> Expr:
        return self.build_not(self.build_in(operand, members))

    def build_sum(self, first: Expr, *children: Expr | Token) -> Expr:
        signed_operands = (
            operand if operator == "+" else self.build_negative(operator, operand)
            for operator, operand in zip(*_separate_operators(children), strict=True)
        )
        return _build_node("+", first, *signed_operands)

    def build_binary(self, left: Expr, operator: Token, right: Expr) -> Expr:
        return _build_node("^" if operator == "**" else str(operator), left, right, token=operator)

    def build_negative(self, operator: Token, operand: Expr) -> Expr:
        return _build_node("neg", operand, token=operator)

    def build_level(self, factor: Expr, token: Token) -> Expr:
        level = token[1:-1].strip()
        is_quoted = len(level) > 1 and level[0] == level[-1] and level[0] in "\"'"
        value = _unquote_text(level) if is_quoted else level
        return _build_node("level", factor, token=token, value=value)

    def build_number(self, token: Token) -> Expr:
        if not math.isfinite(float(token)):
            raise FormulaError(f"{token[:20]} is too large a number.", token.start_pos or 0)
        return Expr("number", (), float(token), token.start_pos or 0, str(token))

    def build_text(self, token: Token) -> Expr:
        return _build_node("text", token=token, value=_unquote_text(token))

    def build_name(self, token: Token) -> Expr:
        return _build_node("name", token=token, value=normalize("NFC", token))

    def build_intercept(self, token: Token) -> Expr:
        return _build_node("name", token=token, value=INTERCEPT)

    def build_quoted_name(self, token: Token) -> Expr:
        name = normalize("NFC", token[1:-1].replace("``", "`"))
        return _build_node("name", token=token, value=name)

    def build_call(self, token: Token, *args: Expr) -> Expr:
        return _build_node("call", *args, token=token, value=str(token))


@cache
def _get_parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_ExpressionBuilder())
