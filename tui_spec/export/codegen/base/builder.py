"""The accumulation of a script's lines, and the syntax that each language supplies."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from math import isnan
from typing import ClassVar

from tui_spec.data.column import format_exact_number
from tui_spec.export.codegen.facts import FactorFacts, ScriptValue
from tui_spec.export.codegen.identifiers import IdentifierAllocator
from tui_spec.text.escaping import escape_control_characters

_MAX_COMMENT_WIDTH = 96
_MAX_LIST_WIDTH = 76


class CodeBuilder(ABC):
    """Holds the body of a script. The `add_*` and `define_*` methods append to `lines`."""

    # A format string for each operation. Comparisons and + * / are equal in all the languages.
    templates: ClassVar[Mapping[str, str]]
    # Function definitions, by the name of the template that calls them.
    helper_functions: ClassVar[Mapping[str, str]] = {}

    def __init__(self, allocated_identifiers: Iterable[str]) -> None:
        self.allocator = IdentifierAllocator(allocated_identifiers)
        self.lines: list[str] = []
        self.used_templates: set[str] = set()

    @abstractmethod
    def format_string(self, text: str) -> str:
        """Return a string literal for `text`."""

    @abstractmethod
    def format_group_assignment(self, identifier: str, variables: Sequence[str]) -> str:
        """Return a statement that numbers the combinations of `variables` in `identifier`."""

    @abstractmethod
    def define_factor(self, variable: str, factor: FactorFacts) -> str:
        """Define `factor` from `variable`, and return it as a term of a model formula."""

    def format_comment_line(self, line: str) -> str:
        """Return `line` as a comment."""
        return f"# {line}".rstrip()

    def format_rank(self, code: str) -> str:
        """Return code for the zero-based dense rank of the values of `code`."""
        return self.apply_template("rank", code)

    def apply_template(self, name: str, *operands: object) -> str:
        """Return the template `name` formatted with `operands`, and record its use."""
        self.used_templates.add(name)
        return self.templates[name].format(*operands)

    def format_column(self, variable: str) -> str:
        """Return code for the data column `variable`."""
        return self.apply_template("column", variable)

    def format_value(self, value: ScriptValue) -> str:
        """Return a literal for `value`."""
        if isinstance(value, str):
            return self.format_string(value)
        return self.apply_template("nan") if isnan(value) else format_exact_number(value)

    def format_comment(self, *paragraphs: str) -> list[str]:
        """Return `paragraphs` as wrapped comment lines."""
        return [
            self.format_comment_line(line)
            for text in paragraphs
            for line in textwrap.wrap(escape_control_characters(text), _MAX_COMMENT_WIDTH) or [""]
        ]

    def list_helper_functions(self) -> list[str]:
        """Return the definitions of the functions that the used templates call."""
        return [code for name, code in self.helper_functions.items() if name in self.used_templates]

    def add_lines(self, lines: Iterable[str]) -> None:
        """Append `lines` one at a time, so that a generator may define variables in between."""
        for line in lines:
            self.lines.append(line)

    def add_statement(self, template_name: str, *operands: object) -> None:
        """Append the template `template_name` formatted with `operands`."""
        self.lines.append(self.apply_template(template_name, *operands))

    def add_comment(self, *paragraphs: str) -> None:
        """Append `paragraphs` as a comment."""
        self.lines += self.format_comment(*paragraphs)

    def add_section(self, *paragraphs: str) -> None:
        """Append a blank line, and `paragraphs` as a comment."""
        self.lines += ["", *self.format_comment(*paragraphs)]

    def define_variable(self, name_hint: str, code: str) -> str:
        """Define a data column with the values of `code`, and return its identifier."""
        identifier = self.allocator.allocate_identifier(name_hint)
        self.add_statement("define", identifier, code)
        return identifier

    def define_groups(self, name_hint: str, variables: Sequence[str]) -> str:
        """Define a column that numbers the combinations of `variables`; return its identifier."""
        identifier = self.allocator.allocate_identifier(name_hint)
        self.lines.append(self.format_group_assignment(identifier, variables))
        return identifier


def format_sequence(items: Iterable[object], prefix: str = "[", suffix: str = "]") -> str:
    """Return comma-separated `items` between `prefix` and `suffix`, wrapped between items."""
    lines = [""]
    for item in map(str, items):
        if lines[-1] and len(lines[-1]) + len(item) > _MAX_LIST_WIDTH:
            lines.append("")
        lines[-1] += f"{item}, "
    body = "\n    ".join(line.rstrip() for line in lines).removesuffix(",").rstrip()
    return f"{prefix}{body}{suffix}" if len(lines) == 1 else f"{prefix}\n    {body}\n{suffix}"
