"""The API's keyword options and warnings."""

import pytest

import tui_spec
from tui_spec.errors import ExportWarning, ReadingWarning
from tui_spec.model.spec.options import MODEL_OPTIONS

FORMULA = "wage ~ educ + exper"


@pytest.mark.parametrize("function", [tui_spec.fit, tui_spec.table])
def test_unknown_option_raises_type_error_listing_valid_options(function):
    with pytest.raises(TypeError, match=r"'weight'.*where, weights, se"):
        function("wage1", FORMULA, weight="educ")


def test_declared_defaults_equal_omitted_options():
    defaults = {name: metadata.default for name, (_, metadata) in MODEL_OPTIONS.items()}
    assert repr(tui_spec.fit("wage1", FORMULA, **defaults)) == repr(tui_spec.fit("wage1", FORMULA))


@pytest.mark.parametrize(("name", "value"), [("where", "educ > 12"), ("restrict", "educ = exper")])
def test_repeatable_option_accepts_string_or_list(name, value):
    expected = tui_spec.fit("wage1", FORMULA, **{name: [value]}).spec
    assert tui_spec.fit("wage1", FORMULA, **{name: value}).spec == expected
    assert tui_spec.fit("wage1", FORMULA).spec != expected


def test_warnings_are_attributed_to_the_calling_file(tmp_path):
    rows = "".join(f"{index % 7},{index}\n" for index in range(40))
    (path := tmp_path / "ragged.csv").write_text(f"y,x\n{rows}1,2,3\n{rows}")
    read_options = tui_spec.ReadOptions(ragged="skip")
    with pytest.warns((ReadingWarning, ExportWarning)) as records:
        tui_spec.code(path, "y ~ x", output=tmp_path / "model.R", read=read_options)
    assert {record.category for record in records} == {ReadingWarning, ExportWarning}
    assert {record.filename for record in records} == {__file__}
