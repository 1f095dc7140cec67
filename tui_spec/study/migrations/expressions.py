"""Rewrites version 1 expressions so that they keep their meaning in the current grammar."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from tui_spec.data.column import ColumnSchema
from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.formula.binding import bind_condition, bind_number, bind_outcome
from tui_spec.formula.expression import COMPARISONS, Expr, build_call, build_number, build_text
from tui_spec.formula.grammar import parse_expression
from tui_spec.formula.literals import encode_value, get_constant_value


@dataclass(frozen=True)
class ExpressionMigrator:
    """Version 1 read `(a + b)^2` as a square, and a labeled column always as its codes."""

    dataset: Dataset
    column_renames: Mapping[str, str]

    def migrate_term(self, text: str) -> str:
        """Return the term `text` in the current grammar, or raise InputError."""
        return str(self._migrate_factors(self._parse_with_renames(text)))

    def migrate_outcome(self, text: str) -> str:
        """Return the outcome `text` in the current grammar, or raise InputError."""
        tree = self._migrate_number(self._parse_with_renames(text))
        is_unchanged = tree.op != "name" or self._try_bind(bind_outcome, tree) in (tree, None)
        return str(tree if is_unchanged else _build_unbound_call("num", tree))

    def migrate_number(self, text: str) -> str:
        """Return the numeric expression `text`, if any, migrated; or raise InputError."""
        return text and str(self._migrate_number(self._parse_with_renames(text)))

    def migrate_condition(self, text: str) -> str:
        """Return the filter `text`, if any, in the current grammar, or raise InputError."""
        return text and str(self._migrate_condition(self._parse_with_renames(text)))

    def migrate_restriction(self, text: str) -> str:
        """Return the restriction `text` in the current grammar, or raise InputError."""

        def migrate_node(node: Expr) -> Expr:
            if node.op in ("==", "+", "neg", "*", "level"):
                return replace(node, args=tuple(map(migrate_node, node.args)))
            return self._migrate_factors(node)

        return str(migrate_node(self._parse_with_renames(text)))

    def _parse_with_renames(self, text: str) -> Expr:
        def rename_columns(node: Expr) -> Expr:
            if node.op == "name":
                return replace(node, value=self.column_renames.get(str(node.value), node.value))
            return replace(node, args=tuple(map(rename_columns, node.args)))

        return rename_columns(parse_expression(text))

    def _migrate_factors(self, node: Expr) -> Expr:
        if node.op == ":":
            return replace(node, args=tuple(map(self._migrate_factors, node.args)))
        if node.op == "name":
            return node
        migrated = self._migrate_number(node)
        return _build_unbound_call("I", migrated) if node.is_crossing else migrated

    def _migrate_condition(self, node: Expr) -> Expr:
        migrated = self._migrate_number(node)
        is_rejected = node.op == "name" and self._try_bind(bind_condition, node) is None
        return (
            build_call("!=", _build_unbound_call("num", node), build_number(0))
            if is_rejected
            else migrated
        )

    def _migrate_number(self, node: Expr) -> Expr:
        if column := self._get_labeled_column(node):
            return _build_unbound_call("num", node) if column.numeric_labels else node
        if node.op in ("and", "or", "not"):
            return replace(node, args=tuple(map(self._migrate_condition, node.args)))
        if node.op in (*COMPARISONS, "in") and any(map(self._get_labeled_column, node.args)):
            return self._migrate_comparison(node)
        if node.op == "call" and (column := self._get_labeled_column(node.args[0])):
            if node.value == "C" and len(node.args) == 2 and column.numeric_labels:
                label = column.value_labels.get(get_constant_value(node.args[1].args[-1]))
                return _build_unbound_call("C", node.args[0], build_text(label)) if label else node
            if node.value in ("C", "num", "missing"):
                return node
        return replace(node, args=tuple(map(self._migrate_number, node.args)))

    def _migrate_comparison(self, node: Expr) -> Expr:
        bound = self._try_bind(bind_number, node)
        if bound and sorted(map(str, bound.args)) == sorted(map(str, node.args)):
            return node
        column = next(filter(None, map(self._get_labeled_column, node.args)))
        operands = (self._convert_to_code(operand, column) for operand in node.args)
        return replace(node, args=tuple(operands))

    def _convert_to_code(self, operand: Expr, column: ColumnSchema) -> Expr:
        if operand.op == "text":
            return build_number(encode_value(column, str(operand.value)))
        if self._get_labeled_column(operand):
            return _build_unbound_call("num", operand)
        return self._migrate_number(operand)

    def _get_labeled_column(self, node: Expr) -> ColumnSchema | None:
        column = self.dataset.columns.get(str(node.value)) if node.op == "name" else None
        return column if column and column.has_category_codes else None

    def _try_bind(self, bind_node: Callable[[Expr, Dataset], Expr], node: Expr) -> Expr | None:
        try:
            return bind_node(node, self.dataset)
        except InputError:
            return None


def _build_unbound_call(function_name: str, *arguments: Expr) -> Expr:
    return Expr("call", arguments, function_name)
