"""Encodes and decodes the JSON text of a study file."""

import json
from collections.abc import Iterable, Mapping

import msgspec
from msgspec import structs

from tui_spec.errors import InputError
from tui_spec.study.schema import VERSION, SavedModel, StudyFile
from tui_spec.study.signature import VERSION_KEY


def encode_json_line(value: object) -> bytes:
    """Return `value` as one line of UTF-8 JSON. Raise ValueError for a non-finite number."""
    text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False, allow_nan=False)
    return text.encode(errors="backslashreplace")  # a lone surrogate becomes its JSON escape


def encode_study_file(file: StudyFile, history_lines: Iterable[bytes]) -> bytes:
    """Return the JSON of `file`, with one line per field, pin and history entry.

    `file.history` must be empty: the entries are `history_lines`, so that callers can cache them.
    """
    fields: Mapping[str, object] = msgspec.to_builtins(file)
    members = [
        b'  "%b": %b' % (key.encode(), _encode_field(key, value)) for key, value in fields.items()
    ]
    # A long history is copied only once, by bytes.join, which releases the GIL.
    lines = list(history_lines) or [b""]
    lines[0] = b'{\n%b,\n  "history": [\n    %b' % (b",\n".join(members), lines[0])
    lines[-1] += b"\n  ]\n}\n"
    return b",\n    ".join(lines)


def _encode_field(key: str, value: object) -> bytes:
    if key == "data" and isinstance(value, dict):
        members = (b": ".join(map(encode_json_line, member)) for member in value.items())
        return b"{%b}" % _indent_lines(members)
    if key in ("pins", "searches") and isinstance(value, tuple | list):
        return b"[%b]" % _indent_lines(map(encode_json_line, value))
    return encode_json_line(value)


def _indent_lines(lines: Iterable[bytes]) -> bytes:
    body = b",\n    ".join(lines)
    return b"\n    %b\n  " % body if body else b""


def decode_study_file(content: bytes, file_name: str) -> StudyFile:
    """Return the study in `content`. Raise InputError if it is corrupt or of a newer version."""
    try:
        tree = json.loads(content.decode("utf-8-sig"))
        version = tree.get(VERSION_KEY) if isinstance(tree, dict) else None
        if not (type(version) is int and version > VERSION):
            file = msgspec.convert(tree, StudyFile)
            return _mark_version_1_models(file) if version == 1 else file
    except json.JSONDecodeError as error:
        is_truncated = error.pos >= len(error.doc.rstrip()) or "Unterminated" in error.msg
        cause = "it is truncated" if is_truncated else f"line {error.lineno:,} is not valid JSON"
        raise build_corruption_error(
            file_name, cause if content.strip() else "it is empty"
        ) from None
    except UnicodeError:
        raise build_corruption_error(file_name, "it is not UTF-8 text") from None
    except RecursionError:
        raise build_corruption_error(file_name, "it is nested too deeply") from None
    except (ValueError, msgspec.ValidationError) as error:
        raise build_corruption_error(file_name, str(error)[:200]) from None
    raise InputError(
        f"{file_name} is a study of format version {version}, from a newer tui-spec; this release "
        f"reads up to version {VERSION}. Upgrade to open it. The file was not modified."
    )


def _mark_version_1_models(file: StudyFile) -> StudyFile:
    def mark_model(model: SavedModel) -> SavedModel:
        return structs.replace(model, version=1)

    history = (structs.replace(entry, model=mark_model(entry.model)) for entry in file.history)
    return structs.replace(
        file,
        current=mark_model(file.current),
        pins=tuple(map(mark_model, file.pins)),
        history=tuple(history),
    )


def build_corruption_error(file_name: str, cause: str) -> InputError:
    """Return the error that reports the study `file_name` as corrupt because of `cause`."""
    return InputError(
        f"The study {file_name} is damaged: {cause.rstrip('.')}. The file was not modified."
    )
