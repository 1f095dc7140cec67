from dataclasses import replace

from tui_spec.presentation.model_spec import describe_spec_change
from tui_spec.study.ranking import build_history_rows


def test_groups_require_same_outcome_weights_and_rows(session):
    initial_spec = session.study.state.spec
    session.fit_model("y ~ w", se="hc1", where="x > 0")  # a filter that keeps every row
    session.fit_model("log(y) ~ x")
    session.fit_model("y ~ x", weights="w")
    session.fit_model("y ~ z")  # drops rows 3 and 17
    session.fit_model(replace(initial_spec, excluded_rows=(0, 1)))
    session.fit_model(replace(initial_spec, excluded_rows=(3, 17)))
    assert [row.group_index for row in build_history_rows(session.study)] == [0, 0, 1, 2, 3, 4, 3]
    assert [row.group_index for row in build_history_rows(session.study, "aic")] == [
        0,
        0,
        1,
        2,
        3,
        3,
        4,
    ]


def test_model_difference_lists_every_change(session):
    before = session.build_spec("y ~ x + z + log(w) + x:z + x:w", weights="w")
    after = session.build_spec("y ~ log(w) + z:x + x:w + x + w | region", se="hc1", where="x > 4")
    assert (
        describe_spec_change(before, after)
        == "+ w − z + region FE, robust SE (HC1), where x > 4, no weights"
    )
    assert describe_spec_change(before, session.build_spec("w ~ x")) == "w ~ x"
