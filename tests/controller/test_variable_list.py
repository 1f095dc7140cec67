"""The items and the cursor of the variable list."""

import pandas as pd

from tests.controller.support import open_session
from tui_spec.controller.variable_list import get_item_label

DATA = pd.DataFrame({"y": [1.0, 4, 2, 8, 5], "a": [3.0, 1, 4, 1, 5], "b": [2.0, 7, 1, 8, 3]})
DATA["g"] = [*"ppqqq"]


def get_labels(variables):
    return list(map(get_item_label, variables.items))


def test_outcome_is_first_and_transforms_follow_their_column():
    with open_session(DATA, "log(y) ~ b + a^2") as session:
        variables = session.controller.variables
        assert get_labels(variables) == ["log(y)", "a", "a^2", "b", "g"]
        assert get_item_label(variables.cursor_item) == "a^2"


def test_cursor_stays_on_its_item_when_an_item_is_inserted_above():
    with open_session(DATA, "y ~ b") as session:
        variables = session.controller.variables
        assert variables.cursor_index == 2
        session.toggle_term("log(a)")
        assert (variables.cursor_item, variables.cursor_index) == ("b", 3)


def test_cursor_term_is_none_on_outcome_and_categorical_on_text():
    with open_session(DATA, "y ~ b") as session:
        variables = session.controller.variables
        variables.move_cursor_to(session.parse_term("g"))
        assert session.resolve(variables.request_cursor_term).is_categorical
        variables.move_cursor_to(session.parse_term("y"))
        assert variables.request_cursor_term() is None
