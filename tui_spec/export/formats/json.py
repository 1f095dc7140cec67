"""JSON output."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from math import isfinite

from tui_spec.formula.expression import Expr
from tui_spec.formula.restrictions import Restriction
from tui_spec.formula.terms import Term
from tui_spec.model.results import NotApplicable, Result


def format_json(result: Result) -> str:
    """Return the public fields of `result` as JSON.

    A NotApplicable field is null, and its reason is listed under the key `not_applicable`.
    """
    return json.dumps(_to_json_value(result), indent=2, allow_nan=False)


def _to_json_value(value: object) -> object:
    if isinstance(value, NotApplicable):
        return None
    if isinstance(value, Expr | Term | Restriction):
        return str(value)
    if is_dataclass(value):
        public_fields = {
            field.name: getattr(value, field.name)
            for field in fields(value)
            if "internal" not in field.metadata
        }
        reasons = {
            name: item.reason
            for name, item in public_fields.items()
            if isinstance(item, NotApplicable)
        }
        return _to_json_value(public_fields | ({"not_applicable": reasons} if reasons else {}))
    if isinstance(value, Mapping):
        return {str(key): _to_json_value(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_to_json_value, value))
    return None if isinstance(value, float) and not isfinite(value) else value
