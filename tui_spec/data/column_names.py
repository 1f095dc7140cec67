"""Conversion of a file's header names to unique names that a formula can quote."""

from collections.abc import Sequence

from tui_spec.text.sanitizing import normalize_text


def make_unique_names(raw_names: Sequence[str]) -> list[str]:
    """Return `raw_names` normalized: an empty third name is column3, and a second x is x_2."""
    # A formula quotes names in backticks, so a name cannot contain one.
    names = [normalize_text(name).replace("`", "'") for name in raw_names]
    reserved_names, assigned_names = set(names), set()
    last_suffixes: dict[str, int] = {}
    for index, name in enumerate(names):
        if not name or name in assigned_names:
            stem = name = name or f"column{index + 1}"
            while name in reserved_names:
                last_suffixes[stem] = last_suffixes.get(stem, 1) + 1
                name = f"{stem}_{last_suffixes[stem]}"
            names[index] = name
            reserved_names.add(name)
        assigned_names.add(name)
    return names
