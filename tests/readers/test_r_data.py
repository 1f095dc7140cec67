from pathlib import Path

import pandas as pd

from tests.model.support import run_r
from tests.readers.support import extract_values
from tui_spec.readers.loading import load_dataset


def test_r_vector_classes_are_converted():
    dataset = load_dataset(Path(__file__).with_name("classes.rds"))  # written by classes.R
    assert extract_values(dataset) == {
        "day": ["2001-02-03", None, "1950-01-01"],
        "moment": ["2001-02-03 10:00:00", None, "2001-02-04"],
        "flag": [1, None, 0],
        "factor": ["z", None, "a"],
        "answer": [1, 2, None],
        "long": [1, 2, 0],
        "scaled": [-1, 0, 1],
    }
    answer = dataset.columns["answer"]
    assert (answer.label, answer.format_value(2)) == ("Asked", "no")
    assert answer.has_category_codes
    assert dataset.columns["factor"].categories == ["z", "a"]


def test_functions_and_models_in_workspace_are_ignored(tmp_path):
    script = """
        f <- function(x) x + 1; compiled <- compiler::cmpfun(f); e <- new.env()
        model <- lm(y ~ x, d); formula <- y ~ x; call <- quote(a + b)
        attr(d, "method") <- f
        save(f, compiled, e, model, formula, call, d, file = "work.RData")
        saveRDS(list(f = f, d = d), "list.rds")
    """
    frame = pd.DataFrame({"y": [1.5, 2, 4], "x": [1.0, 2, 3]})
    run_r(script, frame, tmp_path)
    for name in ("work.RData", "list.rds"):
        assert extract_values(load_dataset(tmp_path / name)) == frame.to_dict("list")
