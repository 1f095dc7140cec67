"""Each format's output is checked with an independent parser of that format."""

import shutil
import subprocess
import unicodedata
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import tui_spec
from tui_spec.export.formats.html import format_html
from tui_spec.export.formats.latex import format_latex
from tui_spec.export.formats.latex_escape import FALLBACK_MACRO, escape_latex
from tui_spec.export.formats.markdown import format_markdown
from tui_spec.export.formats.writers import WRITERS
from tui_spec.presentation.dispatch import build_document
from tui_spec.presentation.document import DocumentTable, Heading, Paragraph
from tui_spec.presentation.plain_text import render_text
from tui_spec.text.escaping import escape_control_characters
from tui_spec.text.numbers import FormattedNumber, format_number

SPECIAL_TEXTS = [
    "<script>alert(1)</script>",
    "=1+1",
    "a_b & 5%",
    'it\'s "quoted"',
    "`tick` \\input{x} \\",
    "$x$ #1 ~y^2 {z}",
    "two\nlines | piped",
    "\x1b[31mred",
    "[link](http://a.b) ![i](c) *bold* &amp;",
    "1. first",
    "- item",
    "# title",
    "* star",
    "(b) -- ,, !`",
]


def build_special_character_document():
    table = DocumentTable(
        ["name", SPECIAL_TEXTS[0]],
        [[text, FormattedNumber("−1.5***")] for text in SPECIAL_TEXTS],
        [3],
    )
    return [*map(Heading, SPECIAL_TEXTS), *map(Paragraph, SPECIAL_TEXTS), table]


class TextCollector(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.texts, self.tag = {}, ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tag = tag
        self.texts.setdefault(tag, []).append("")

    def handle_endtag(self, tag):
        self.tag = ""

    def handle_data(self, data):
        if self.tag:
            self.texts[self.tag][-1] += data


def render_markdown_as_html(document):
    return MarkdownIt().enable(["table", "strikethrough"]).render(format_markdown(document))


@pytest.mark.parametrize("format_document", [format_html, render_markdown_as_html])
def test_html_and_markdown_escape_markup(format_document):
    texts, expected = (
        TextCollector(format_document(build_special_character_document())).texts,
        list(map(escape_control_characters, SPECIAL_TEXTS)),
    )
    assert texts["h3"] == texts["p"] == texts["td"][::2] == expected
    assert texts["th"] == ["name", SPECIAL_TEXTS[0]]
    assert not texts.keys() & {"script", "a", "img", "em", "strong", "code", "li", "h1"}


def test_plain_text_escapes_control_characters_and_newlines():
    text = render_text(build_special_character_document()[-1:])
    assert "\x1b" not in text
    assert len(text.splitlines()) == len(SPECIAL_TEXTS) + 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a_b & 5%", r"a\_b \& 5\%"),
        ("σ̂ and χ²", r"$\hat\sigma$ and $\chi$\textsuperscript{2}"),
        ("größe", r"gr\"{o}\ss{}e"),
        ("a--b", "a-{}-b"),
        ("价", r"\anychar{价}{4EF7}"),
    ],
)
def test_escape_latex_returns_expected_commands(text, expected):
    assert escape_latex(text) == expected


def list_source_symbols():
    """Return the non-ASCII characters in the packages that produce exported text."""
    package_directory = Path(tui_spec.__file__).parent
    text = "".join(
        path.read_text("utf-8")
        for package in ("text", "model", "analysis", "presentation", "export")
        for path in (package_directory / package).rglob("*.py")
        # These hold terminal glyphs and script syntax, which never reach a document.
        if path.stem != "spans" and "codegen" not in path.parts
    )
    return sorted({char for char in text if not (char.isascii() or unicodedata.combining(char))})


@pytest.fixture
def typeset_document(tmp_path):
    if not all(map(shutil.which, ("pdflatex", "pdftotext", "kpsewhich"))):
        pytest.skip("pdflatex or pdftotext is not on PATH")
    if subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).returncode:
        pytest.skip("LaTeX's booktabs is not installed")

    def run_pdflatex(document):
        preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
        source = f"{preamble}\n{format_latex(document)}\n\\end{{document}}"
        (tmp_path / "a.tex").write_text(source, encoding="utf-8")
        options = {"cwd": tmp_path, "capture_output": True, "text": True, "errors": "replace"}
        process = subprocess.run(["pdflatex", "-interaction=nonstopmode", "a.tex"], **options)
        assert process.returncode == 0, process.stdout
        return process.stdout, subprocess.run(["pdftotext", "a.pdf", "-"], **options).stdout

    return run_pdflatex


def test_pdflatex_typesets_special_characters_and_source_symbols(typeset_document):
    symbols = "".join(map(chr, [*range(0xA0, 0x180), *range(0x391, 0x3CA)])) + "".join(
        list_source_symbols()
    )
    _, text = typeset_document(
        [*build_special_character_document(), Paragraph(" ".join(symbols + "Жж价🙂") + " ŷ³ x̄ β̂")]
    )
    assert text.count("<script>alert(1)</script>") == 4
    assert text.count("\\input{x}") == text.count("[link](http://a.b)") == 3
    assert "[U+4EF7]" in text


def test_source_symbols_do_not_require_the_latex_fallback():
    # Box-drawing characters, shapes and dingbats appear only in the terminal.
    symbols = [symbol for symbol in list_source_symbols() if not "─" <= symbol <= "➿"]
    assert [symbol for symbol in symbols if FALLBACK_MACRO in escape_latex(symbol)] == []


def test_wide_and_long_tables_fit_the_page(typeset_document):
    fit = tui_spec.fit("wage1", "log(wage) ~ educ + exper^2 + C(tenure)")
    long_table = DocumentTable(
        ["n", "x"], [[f"row {index}", format_number(index / 7)] for index in range(130)]
    )
    log, text = typeset_document([*build_document(fit), long_table])
    assert "Overfull" not in log
    assert "row 129" in text


def test_each_command_result_formats_as_markdown_html_and_latex(typeset_document):
    formula = "log(wage) ~ educ + exper + exper^2"
    results = [
        tui_spec.fit("wage1", formula, restrict="educ = 0.1"),
        tui_spec.test("wage1", formula, "exper = 0"),
        tui_spec.explain("wage1", "log(wage) ~ educ", formula, focus="educ"),
        tui_spec.compare("wage1", "wage ~ educ", formula),
        tui_spec.predict("wage1", formula, "educ=12,exper=5"),
        tui_spec.search("wage1", formula),
        tui_spec.curve("wage1", formula, focus="educ"),
    ]
    for result in results:
        assert "educ" in WRITERS["markdown"](result)
        assert TextCollector(WRITERS["html"](result)).texts["td"]
    log, text = typeset_document([block for result in results for block in build_document(result)])
    assert "[U+" not in text
    assert "Overfull" not in log
