import subprocess
import sys

import pytest

import tui_spec
from tui_spec.model.results import Result
from tui_spec.presentation.dispatch import build_document

FORMULA = "wage ~ educ + exper"


@pytest.mark.parametrize(
    ("build_result", "expected"),
    [
        (lambda: tui_spec.fit("wage1", FORMULA), "overall F"),
        (lambda: tui_spec.fit("wage1", FORMULA, restrict=["exper = 0"]), "unrestricted model"),
        (lambda: tui_spec.test("wage1", FORMULA, ["exper = 0"]), "H0: exper = 0"),
        (
            lambda: tui_spec.explain("wage1", "wage ~ educ", FORMULA),
            "Why the coefficient on educ differs",
        ),
        (lambda: tui_spec.compare("wage1", [FORMULA]), "in parentheses"),
        (lambda: tui_spec.predict("wage1", FORMULA, "educ=12,exper=5"), "prediction"),
        (lambda: tui_spec.search("wage1", FORMULA), "subsets of"),
        (lambda: tui_spec.curve("wage1", FORMULA, focus="educ"), "with every control"),
    ],
)
def test_repr_of_each_public_result_is_its_document(build_result, expected):
    assert expected in repr(build_result())


def test_repr_needs_no_prior_import_and_loads_only_its_presenter():
    script = """
import sys
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset
engine = Engine(load_dataset("wage1"))
fit = engine.get_fit(build_spec(engine.dataset, "wage ~ educ"))
assert "tui_spec.presentation" not in sys.modules
assert "overall F" in repr(fit)
assert not [name for name in sys.modules if name.startswith("tui_spec.analysis")]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_result_without_presenter_has_default_repr_and_no_document():
    assert repr(Result()).startswith("<tui_spec.model.results.Result object")
    with pytest.raises(TypeError, match="result type Result"):
        build_document(Result())
