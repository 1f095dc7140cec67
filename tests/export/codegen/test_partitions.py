"""Generated scripts do not depend on how the rows are partitioned."""

import numpy as np
import pandas as pd
import pytest

from tui_spec.export.codegen.generator import generate_script
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset

pytestmark = pytest.mark.usefixtures("partition_count")

ROW_COUNT = 84


@pytest.fixture
def frame():
    rng = np.random.default_rng(4)
    index = np.arange(ROW_COUNT)
    return pd.DataFrame(rng.normal(size=(ROW_COUNT, 2)).round(3), columns=["y", "x"]).assign(
        t=index,
        firm=index // 6,
        # Each value links two adjacent firms, so only the whole graph is connected.
        link=(index + 3) // 6,
        cell=index // 42 * 2 + index % 2,
        sector=index // 12,
        size=np.where(index == ROW_COUNT - 1, 0, 1 + index % 5),
        sparse=np.where(index == 50, np.nan, 1 + index % 3),
        ratio=np.where(index == 70, np.inf, index % 4),
    )


@pytest.mark.parametrize(
    ("language", "formula", "options", "expected_line"),
    [
        ("r", "y ~ log(size)", {}, "data$log_size <- finite(log(data$size))"),
        ("r", "y ~ log(sparse)", {}, "data$log_sparse <- log(data$sparse)"),
        ("r", "y ~ ratio", {}, "data$ratio <- finite(data$ratio)"),
        ("stata", "y ~ x | firm + link", {}, "reghdfe y x, absorb(firm link) tolerance(1e-12)"),
        ("stata", "y ~ x | firm + cell", {}, "mata:"),
        ("r", "y ~ x | sector + firm", {"se": "cluster:sector"}, "Q <- qr.Q(factored)"),
        ("r", "y ~ x | sector + link", {"se": "cluster:sector"}, "V <- vcov(fit)"),
        ("stata", "y ~ x", {"time": "t", "se": "hac:2"}, "newey y x, lag(2)"),
        ("stata", "y ~ sparse", {"time": "t", "se": "hac:2"}, "mata:"),
    ],
)
def test_script_reflects_rows_of_every_partition(
    frame, tmp_path, language, formula, options, expected_line
):
    frame.to_csv(path := tmp_path / "data.csv", index=False)
    engine = Engine(load_dataset(path))
    script = generate_script(engine, build_spec(engine.dataset, formula, **options), language)
    assert expected_line in script.text.splitlines()


def test_data_copy_has_all_rows_in_order(frame, tmp_path):
    engine = Engine(load_dataset(frame))
    script = generate_script(
        engine, build_spec(engine.dataset, "y ~ sparse"), "r", tmp_path / "a.R"
    )
    copy_path, content = script.data_copy
    copy_path.write_bytes(content)
    actual = pd.read_csv(copy_path)
    assert actual.row.tolist() == list(range(1, ROW_COUNT + 1))
    pd.testing.assert_frame_equal(actual[["y", "sparse"]], frame[["y", "sparse"]])
