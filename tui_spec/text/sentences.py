"""Sentences in which variable names and keys are styled."""

from collections.abc import Iterable
from string.templatelib import Template
from typing import Self, override

from tui_spec.text.styles import Span, Style


class Sentence(str):
    """Plain text wherever a `str` is expected. `wrap_text` and `to_line` use its `spans`."""

    spans: tuple[Span, ...]

    def __new__(cls, spans: Iterable[Span] = ()) -> Self:
        nonempty = tuple(span for span in spans if span[0])
        sentence = super().__new__(cls, "".join(text for text, _ in nonempty))
        sentence.spans = nonempty
        return sentence

    @override
    def __getnewargs__(self) -> tuple[tuple[Span, ...]]:  # type: ignore[override]
        return (self.spans,)

    @override
    def __add__(self, other: str) -> Sentence:
        return join_sentences([self, other], "")

    def __radd__(self, other: str) -> Sentence:
        return join_sentences([other, self], "")


def list_spans(text: str) -> tuple[Span, ...]:
    """Return the spans of `text` if it is a Sentence, and otherwise one unstyled span."""
    return text.spans if isinstance(text, Sentence) else ((text, ""),)


def style_name(name: object) -> Sentence:
    """Return `name`, of a variable or a term, styled for use in a sentence."""
    return _apply_style(name, "name")


def style_key(key: str) -> Sentence:
    """Return the label of `key`, styled for use in a sentence."""
    return _apply_style(key, "key")


def build_sentence(template: Template) -> Sentence:
    """Return `template` as a Sentence: `t"Press {'f':key} to add {term:name}."`.

    A nested Sentence keeps its styles. Other format specifications work as in an f-string.
    """
    parts: list[str] = []
    for part in template:
        if isinstance(part, str):
            parts.append(part)
        elif part.format_spec in ("name", "key"):
            parts.append((style_name if part.format_spec == "name" else style_key)(part.value))
        elif isinstance(part.value, Sentence):
            parts.append(part.value)
        else:
            parts.append(format(part.value, part.format_spec))
    return join_sentences(parts, "")


def join_sentences(texts: Iterable[str], separator: str = " ") -> Sentence:
    """Return the non-empty `texts` joined by `separator`, with their styles."""
    spans: list[Span] = []
    for text in filter(None, texts):
        spans += [(separator if spans else "", ""), *list_spans(text)]
    return Sentence(spans)


def get_first_line(text: str) -> Sentence:
    """Return `text` up to its first line break, with its styles."""
    spans: list[Span] = []
    for part, style in list_spans(text):
        spans.append((part.partition("\n")[0], style))
        if "\n" in part:
            break
    return Sentence(spans)


def _apply_style(value: object, style: Style) -> Sentence:
    return Sentence([(str(value), style)])
