import copy

from tui_spec.text.phrases import format_name_list
from tui_spec.text.sentences import build_sentence
from tui_spec.text.spans import to_line, wrap_text


def test_sentence_is_plain_text_with_styled_spans():
    sentence = build_sentence(t"Press {'f':key} to add {'we':name} ({0.126:.0%}).")
    assert sentence == "Press f to add we (13%)."
    assert [span for span in to_line(sentence) if span[1]] == [("f", "key"), ("we", "name")]


def test_styles_survive_nesting_concatenation_and_copying():
    sentence = "Drop " + build_sentence(t"{format_name_list(['a', 'b'])} now") + "."
    assert sentence == "Drop a and b now."
    assert [text for text, style in copy.deepcopy(sentence).spans if style] == ["a", "b"]


def test_wrapping_styles_only_the_marked_occurrence():
    sentence = build_sentence(t"we omit {'we':name} from {'he':name}")
    assert wrap_text(sentence, 10, "muted", "  ") == [
        [("we omit ", "muted"), ("we", "name")],
        [("  ", "muted"), ("from ", "muted"), ("he", "name")],
    ]
