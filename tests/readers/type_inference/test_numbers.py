"""Scale suffixes, minor currency units and ambiguous commas."""

import pandas as pd
import pytest

from tests.readers.support import write_workbook
from tui_spec.data.read_options import ReadOptions
from tui_spec.readers.loading import load_dataset


@pytest.fixture
def load_column(load_content):
    def load_quoted_cells(cells, **options):
        lines = [f'{index}.5,"{cell}"' for index, cell in enumerate(cells)]
        return load_content("\n".join(["x,v", *lines]), **options).columns["v"]

    return load_quoted_cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["65.59K", "1.20M", "950", "3B"], [65_590, 1.2e6, 950, 3e9]),
        (["$2.4B", "$870M", "-$1.5T", "($3m)"], [2.4e9, 8.7e8, -1.5e12, -3e6]),
        (["50k", "60k", "75k"], [5e4, 6e4, 7.5e4]),
        (["1.5M", "2.25M", "3M"], [1.5e6, 2.25e6, 3e6]),
        (["2.4 B", "800 M", "5 K"], [2.4e9, 8e8, 5e3]),
        (["£1.5bn", "£300m", "£2 million"], [1.5e9, 3e8, 2e6]),
        (["1.2 billion", "3 Million", "7"], [1.2e9, 3e6, 7]),
        (["300 K", "280.5 K", "310 K"], [300, 280.5, 310]),
        (["5.4 B", "5.3", "5.1"], [5.4, 5.3, 5.1]),
        (["12 m", "7.5 m", "3 m"], [12, 7.5, 3]),
        (["£1.20", "75p", "£2.05 p"], [1.2, 0.75, 2.05]),
        (["$1.20", "75¢", "5c"], [1.2, 0.75, 0.05]),
        (["5.4p", "5.1", "4.9"], [5.4, 5.1, 4.9]),
        (["$258.00", " $-   ", "$ -"], [258, 0, 0]),
        (["12.50 €", "-   €", "3 €"], [12.5, 0, 3]),
        ([" 1,258.00 ", " -   ", " (3.50)"], [1258, 0, -3.5]),
        ([f"{count}M" for count in range(1, 30)], [count * 1e6 for count in range(1, 30)]),
        (["5%", "7", "12%"], [5, 7, 12]),
    ],
)
def test_scale_suffix_is_applied_to_amount(load_column, cells, expected):
    column = load_column(cells)
    assert (column.values.tolist(), column.read_error) == (expected, "")


def test_short_codes_are_not_parsed_as_amounts(load_column, load_content):
    assert load_column(["1B", "2B", "3B"]).categories == ["1B", "2B", "3B"]
    assert load_column(["3M", "6M", "1Y"]).kind == "text"
    assert list(load_content("1M,3M,6M\n1.5,1.6,1.7\n1.4,1.5,1.9\n").columns) == ["1M", "3M", "6M"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["9.2%", 0.263, 0.235, 1.4], [0.092, 0.263, 0.235, 1.4]),
        ([1.2, "75p", 1.05, "64p"], [1.2, 0.75, 1.05, 0.64]),
    ],
)
def test_mixed_scales_require_number_columns_option(tmp_path, load_column, cells, expected):
    path = write_workbook(tmp_path / "a.xlsx", cells)
    for load_with_options in (
        lambda **options: load_dataset(path, ReadOptions(**options)).columns["v"],
        lambda **options: load_column(cells, **options),
    ):
        assert "--number-columns v" in load_with_options().read_error
        assert load_with_options(number_columns="v").values.tolist() == pytest.approx(expected)


def test_multiple_choice_answers_are_not_parsed_as_decimals(load_column, load_content):
    cells = ["1", "1,2", "3", "2,3"]
    assert "--text-columns v" in load_column(cells).read_error
    assert load_column(cells, text_columns="v").categories == sorted(cells)
    assert load_content('n,v\n5,1\n7,"1,2"\n6,"2,3"\n').columns["v"].read_error
    assert load_dataset(pd.DataFrame({"v": cells})).columns["v"].read_error
    assert load_content("n;v\n5;1\n7;1,2\n6;2,3\n").columns["v"].values.tolist() == [1, 1.2, 2.3]
