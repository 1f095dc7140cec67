"""The conventions by which one file formats its numbers, dates and missing values."""

from dataclasses import dataclass

from tui_spec.data.read_options import ReadOptions


@dataclass(frozen=True)
class ValueFormat:
    """File-wide formatting, from the options or detected. A field that is None is unknown."""

    decimal_mark: str | None = None
    is_decimal_mark_provided: bool = False  # by the options, so it overrides a column's own cells
    has_decimal_points: bool = False  # in any column, which makes a decimal comma ambiguous
    thousands_mark: str | None = None
    separator: str = ","
    missing_markers: tuple[str, ...] = ()  # in addition to the default ones
    date_order: str | None = None
    is_na_unquoted: bool = False  # the file quotes two-letter codes, but never NA
    is_declared_text: bool = False  # a typed format declares that these cells are strings

    @property
    def implied_decimal_mark(self) -> str | None:
        """`decimal_mark`, or a point if the separator is a comma."""
        return self.decimal_mark or ("." if self.separator == "," else None)

    @classmethod
    def from_options(cls, options: ReadOptions) -> ValueFormat:
        """Return the format that `options` specify, with nothing detected."""
        return cls(
            decimal_mark=options.decimal_mark,
            is_decimal_mark_provided=options.decimal_mark is not None,
            thousands_mark=options.thousands_mark,
            missing_markers=options.missing,
            date_order=options.date_order,
        )
