import pytest

from tui_spec.text.spans import measure_line, to_plain_text, wrap_text


@pytest.mark.parametrize(
    ("text", "width", "indent", "expected"),
    [
        ("", 10, "", []),
        ("   ", 2, "", []),
        ("one two three", 7, "", ["one two", "three"]),
        ("one two six ten", 7, "  ", ["one two", "  six", "  ten"]),
        ("a leave-one-out", 14, "", ["a", "leave-one-out"]),
        ("abcdefgh", 3, "", ["abc", "def", "gh"]),
        ("abcdefgh", 4, " ", ["abcd", " efg", " h"]),
        ("賃金 教育 経験", 9, "", ["賃金 教育", "経験"]),
        ("a\x1b[0m\nb", 20, "", ["a␛[0m b"]),
    ],
)
def test_wrap_text_breaks_at_spaces_and_splits_only_overlong_words(text, width, indent, expected):
    assert list(map(to_plain_text, wrap_text(text, width, indent=indent))) == expected


@pytest.mark.parametrize("width", range(4, 20))
def test_wrapped_double_width_text_fits_the_width_and_keeps_every_character(width):
    text = "時間当たりの賃金 is regressed on 教育年数 and 経験年数"
    lines = wrap_text(text, width, indent="  ")
    assert max(map(measure_line, lines)) <= width
    assert "".join(map(to_plain_text, lines)).replace(" ", "") == text.replace(" ", "")
