"""Escaping of text for pdflatex, with no package or font encoding loaded."""

import re
import unicodedata

from tui_spec.text.escaping import escape_control_characters

# A macro that typesets a character if the engine or preamble supports it, or else its code point.
FALLBACK_MACRO = r"\anychar"
FALLBACK_DEFINITION = (
    rf"\providecommand{{{FALLBACK_MACRO}}}[2]{{\ifdefined\Umathcode#1\else"
    r"\ifcsname u8:\detokenize{#1}\endcsname#1\else[U+#2]\fi\fi}"
)


def _map_commands(characters: str, commands: str, template: str) -> dict[str, str]:
    return dict(zip(characters, (template % name for name in commands.split()), strict=True))


_REPLACEMENTS = {
    **{symbol: f"\\{symbol}" for symbol in "#$%&_{}"},
    **{symbol: f"${symbol}$" for symbol in "<>|"},
    **_map_commands("\\~^`", "backslash asciitilde asciicircum asciigrave", r"\text%s{}"),
    **_map_commands("ßæÆœŒøØłŁı…†‡§", "ss ae AE oe OE o O l L i dots dag ddag S", r"\%s{}"),
    **_map_commands("−′″", "- ' ''", "$%s$"),
    **_map_commands("×·±≤≥≠≈∞√∑", "times cdot pm leq geq neq approx infty surd Sigma", r"$\%s$"),
    **_map_commands("→←↑↓⇒", "rightarrow leftarrow uparrow downarrow Rightarrow", r"$\%s$"),
    **_map_commands("★●•○▲▼", "star bullet bullet circ bigtriangleup bigtriangledown", r"$\%s$"),
    **_map_commands("∆µς∂∈÷✓", "Delta mu varsigma partial in div surd", r"$\%s$"),
    **_map_commands("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "A B E Z H I K M N O P T X o", "%s"),
    **_map_commands("–—‘’“”", "-- --- ` ' `` ''", "{%s}"),
    **{
        symbol: rf"{{\fontencoding{{T1}}\selectfont {symbol}}}"
        for symbol in "ðÐþÞđĐŋŊ«»‹›„‚ąĄęĘįĮųŲǫǪ"
    },
    '"': r"\texttt{\char34}",
    "~": r"$\sim$",
    "\u00a0": "~",
}
_TEXT_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
_MATH_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar"}
# A character with combining accents, a non-ASCII or reserved one, or the start of a TeX ligature.
_SPECIAL_CHARACTER = re.compile(r".[\u0300-\u036f]+|[^ -~]|[#$%&_{}<>|\\~^`\"]|([-',])(?=\1)")


def escape_latex(text: str) -> str:
    """Return LaTeX that typesets `text` literally."""
    text = escape_control_characters(text)
    return _SPECIAL_CHARACTER.sub(lambda match: _escape_grapheme(match[0]), text)


def _escape_grapheme(grapheme: str) -> str:
    if grapheme in _REPLACEMENTS:
        return _REPLACEMENTS[grapheme]
    if grapheme.isascii():
        return grapheme + "{}"
    base, *accents = list(unicodedata.normalize("NFD", grapheme))
    if accents and all(accent in _TEXT_ACCENTS for accent in accents):
        if (command := _get_greek_command(base)) and accents[0] in _MATH_ACCENTS:
            return rf"$\{_MATH_ACCENTS[accents[0]]}{command}$"
        if base.isascii() and base.isalpha() and len(accents) == 1:
            return rf"\{_TEXT_ACCENTS[accents[0]]}{{{base}}}"
    if len(grapheme) > 1:
        return "".join(
            character
            if character.isalnum() and character.isascii()
            else _escape_grapheme(character)
            for character in grapheme
        )
    if command := _get_greek_command(grapheme):
        return f"${command}$"
    decomposition_tag = unicodedata.decomposition(grapheme).partition(" ")[0]
    if decomposition_tag == "<fraction>":
        return unicodedata.normalize("NFKC", grapheme).replace("\u2044", "/")
    if decomposition_tag in ("<super>", "<sub>"):
        argument = escape_latex(unicodedata.normalize("NFKC", grapheme))
        return rf"\text{decomposition_tag[1:-1]}script{{{argument}}}"
    return rf"{FALLBACK_MACRO}{{{grapheme}}}{{{ord(grapheme):04X}}}"


def _get_greek_command(letter: str) -> str:
    """Return the math-mode command for the Greek `letter`, or "" if there is none."""
    match = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter, ""))
    if not match or letter in _REPLACEMENTS or not "Α" <= letter <= "ω":
        return ""
    name = match[2].replace("LAMDA", "LAMBDA")
    return "\\" + (name.lower() if match[1] == "SMALL" else name.capitalize())
