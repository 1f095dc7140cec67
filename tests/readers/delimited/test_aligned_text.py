"""Fixed-width text, mixed separators, and headers that resemble prose."""

import pytest

from tests.readers.support import extract_values
from tui_spec.errors import InputError

TOWNS = {
    "town": ["Port Ellen", "Ash", "Great Long Marsh", "New Bridge"],
    "rent": [5.76, None, 7.26, 10.21],
    "wage": [7.47, 3.51, 6.21, None],
}
LEFT_ALIGNED = """\
town             rent   wage
Port Ellen       5.76   7.47
Ash                     3.51
Great Long Marsh 7.26   6.21
New Bridge       10.21
"""
RIGHT_ALIGNED = """\
            town   rent  wage
      Port Ellen   5.76  7.47
             Ash         3.51
Great Long Marsh   7.26  6.21
      New Bridge  10.21
"""
NUMBERS = {"year": [1998, 1999, 2000, 2001], "flow": [3.5, 13, 8.25, 7], "level": [2, 2.5, 1, 4]}
PADDED_BODY = "1998   3.5   2\n1999  13     2.5\n2000   8.25  1\n2001   7     4\n"
BODY = "1998 3.5 2\n1999 13 2.5\n2000 8.25 1\n2001 7 4\n"
HEADER = "year flow level\n"
TABS = (HEADER + BODY).replace(" ", "\t")
COMMAS = (HEADER + BODY).replace(" ", ",")


@pytest.mark.parametrize(
    "title", ["", "Rents in 1998 and wages in 2001, by town\n", "A short title\n"]
)
@pytest.mark.parametrize("table", [LEFT_ALIGNED, RIGHT_ALIGNED])
@pytest.mark.parametrize("options", [{}, {"ragged": "pad"}, {"separator": "aligned"}])
def test_fixed_width_cells_are_assigned_by_position(load_content, title, table, options):
    assert extract_values(load_content(title + table, **options)) == TOWNS


def test_block_parser_assigns_fixed_width_cells_by_position(load_content, small_blocks):
    header, body = LEFT_ALIGNED.split("\n", 1)
    assert extract_values(load_content(f"{header}\n{body * 60}")) == {
        name: values * 60 for name, values in TOWNS.items()
    }


@pytest.mark.parametrize(
    "text",
    [
        HEADER + PADDED_BODY,
        "Annual river data\nyear   flow  level\n" + PADDED_BODY,
        "Annual river data\n" + HEADER + BODY,
        "These values come from the recorder at the upper weir.\n" + HEADER + BODY,
        "year   flow  level\n       m3/s  m\n" + PADDED_BODY,
        HEADER + "years m3/s m\n" + BODY,
        "Flows, levels, and rainfall\n" + COMMAS,
        "Measured at the weir, each spring, all in metric units.\n" + COMMAS,
        "year flow\tlevel\n" + BODY.replace(" ", "\t"),
        "year flow\tlevel\n1998 3.5\t2\n1999 13\t2.5\n2000 8.25\t1\n2001 7\t4\n",
        TABS.replace("2001\t7\t4", "2001    7   4"),
        TABS.replace("1999\t13\t", "1999 13\t"),
        COMMAS.replace("2001,7,4", "2001;7;4"),
        COMMAS.replace("2001,7,4", "2001 7 4"),
    ],
)
def test_titles_and_mixed_separators_lose_no_rows(load_content, text):
    assert extract_values(load_content(text)) == NUMBERS


def test_space_aligned_row_in_tab_separated_file_is_resplit(load_content):
    text = "town\trent\twage\nPort Ellen\t5\t7\nNew Bridge\t\t3\nAsh\t4\t2\nLong Marsh   6   8\n"
    assert extract_values(load_content(text))["rent"] == [5, None, 4, 6]


def test_detached_last_row_with_one_text_cell_is_data(load_content):
    dataset = load_content("town,x,y\nAyr,1,2\nBath,3,4\nCork,5,6\n\nEly,7,pending\n")
    assert dataset.columns["x"].values.tolist() == [1, 3, 5, 7]


@pytest.mark.parametrize(
    "text",
    [
        "town\tx\ty\nPort Ellen\t5\t7\nNew Bridge\t\t3\nAsh\t4\t2\nLong Marsh 6 8\n",
        "town,x,y\nAyr,1,2\n3,4\nCork,5,6\n",
        "x y z\n1 22 3\n44  6\n7 8 99\n",
    ],
)
def test_ambiguous_short_row_is_never_padded(load_content, text):
    for options in ({}, {"ragged": "pad"}):
        with pytest.raises(InputError, match="Which cells are missing is ambiguous"):
            load_content(text, **options)


def test_short_numeric_row_is_padded_with_ragged_option(load_content):
    dataset = load_content(COMMAS.replace("7,4", "7"), ragged="pad")
    assert extract_values(dataset)["level"] == [2, 2.5, 1, None]


def test_wrapped_headings_use_last_header_row_as_names(load_content):
    text = ",,Smoothed,Excess\n,Market,Ratio or,SPE\nYear,P,SPE,Yield\n1990,7,18,2\n1991,8,17,3\n"
    assert extract_values(load_content(text)) == {
        "Year": [1990, 1991],
        "P": [7, 8],
        "SPE": [18, 17],
        "Yield": [2, 3],
    }


def test_text_cell_ending_in_number_is_not_resplit(load_content):
    with pytest.raises(InputError, match="Line 5 does not fit"):
        load_content("town,x,y\nAyr,1,2\nBath,3,4\nCork,5,6\nDistrict 9,25\n")
