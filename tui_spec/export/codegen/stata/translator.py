"""Stata syntax for expressions and variables."""

import re
from collections.abc import Sequence
from itertools import batched
from typing import ClassVar, override

from tui_spec.export.codegen.base.translator import ExpressionTranslator
from tui_spec.export.codegen.facts import FactorFacts
from tui_spec.formula.expression import Expr

# Unsafe even inside quotes: macro markers, the closing quote, escapes and control characters.
_UNSAFE_CHARACTER = re.compile(r'([`$"\\]|[^ -~\xa1-\U0010ffff]|[\u2028-\u202e\u2066-\u2069])')
_MACRO_MARKER_REPLACEMENTS = str.maketrans("`$", "'＄")
_EPOCH_OFFSET_DAYS = 3653  # from 1960, Stata's epoch, to 1970
_MAX_INLIST_STRINGS = 9


class StataTranslator(ExpressionTranslator):
    """Translates expressions into operations on the variables in memory."""

    templates: ClassVar = {
        **{function: f"{function}({{}})" for function in ("sqrt", "exp", "abs")},
        "log": "ln({})",
        "log1p": "ln1p({})",
        "column": "{}",
        "define": "generate double {} = {}",
        "replace": "replace {} = {}",
        "nan": ".",
        "^": "{}^{}",
        "neg": "-{}",
        "not": "1 - ({})",  # Unlike !, this propagates missing values.
        "missing": "missing({})",
        "to_number": "({})",
        "finite": "({})",
        "mask": "cond(missing({1}), ., {0})",
        "lag": "L{1}.{0}",
        "parse_date": f'generate double __days = date({{0}}, "YMD") - {_EPOCH_OFFSET_DAYS}\n'
        "drop {0}\nrename __days {0}",
        "month": f"(mofd(floor({{}}) + {_EPOCH_OFFSET_DAYS}) - 120)",
        "floor": "floor({})",
        "days": f"mdy({{1}}, {{2}}, {{0}}) - {_EPOCH_OFFSET_DAYS}",
        "round": "round({})",
        "remainder": "mod({}, {})",
        "declare_time": "tsset {} {}",
        "sort": "sort {} {}",
        "assert_row_count": "assert _N == {}",
    }

    @override
    def format_comment_line(self, line: str) -> str:
        # The text must not open a block comment, continue onto the next line or expand a macro.
        text = re.sub(r"(?<=/)(?=[*/])", " ", line.translate(_MACRO_MARKER_REPLACEMENTS))
        return f"// {text}".rstrip()

    @override
    def format_string(self, text: str) -> str:
        parts = [
            f"uchar({ord(part)})" if index % 2 else f'"{part}"'
            for index, part in enumerate(_UNSAFE_CHARACTER.split(text))
            if part
        ]
        return f"({' + '.join(parts)})" if len(parts) > 1 else "".join(parts) or '""'

    @override
    def format_missing_guard(self, condition: str, operands: Sequence[str]) -> str:
        return self.apply_template("mask", condition, ", ".join(operands))

    @override
    def format_membership(self, subject: str, options: Sequence[str]) -> str:
        batches = batched(options, _MAX_INLIST_STRINGS, strict=False)
        return " | ".join(f"inlist({subject}, {', '.join(batch)})" for batch in batches)

    @override
    def translate_connective(self, operator: str, operands: Sequence[Expr]) -> str:
        if not any(map(self.has_missing_values, operands)):
            return super().translate_connective(operator, operands)
        # Stata treats a missing value as true, but min() and max() ignore it.
        conditions = [
            self.define_variable("condition", self.translate_condition(operand))
            for operand in operands
        ]
        if operator == "and":
            return f"cond(min({', '.join(conditions)}) == 0, 0, {' * '.join(conditions)})"
        return f"cond(max({', '.join(conditions)}) == 1, 1, {' + '.join(conditions)})"

    @override
    def format_rank(self, code: str) -> str:
        return f"{self.define_groups('rank', [self.define_variable('time', code)])} - 1"

    @override
    def format_group_assignment(self, identifier: str, variables: Sequence[str]) -> str:
        return f"egen long {identifier} = group({' '.join(variables)})"

    @override
    def define_factor(self, variable: str, factor: FactorFacts) -> str:
        identifier = self.allocator.allocate_identifier(f"{variable} level")
        self.lines.append(f"{self.format_group_assignment(identifier, [variable])}, label")
        return f"ib{factor.base_index + 1}.{identifier}"
