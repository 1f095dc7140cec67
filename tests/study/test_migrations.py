"""Version 1 studies, whose summaries hold the estimates of the release that saved them."""

import json

import pytest

from tui_spec.data.read_options import ReadOptions
from tui_spec.model.engine import Engine
from tui_spec.readers.loading import load_dataset
from tui_spec.study.storage import open_study, save_study

STALE_SURVEY_FORMULAS = ["y ~ a", "y ~ a + stamp | unit", "num(mood) ~ a"]


def assert_saved_estimates(opened):
    """Assert that each model that is not marked as stale refits to its saved summary."""
    engine = Engine(opened.dataset)
    for entry in opened.study.history.values():
        if entry.stale_checksum:
            continue
        fit = engine.get_estimates(entry.spec)
        assert (fit.nobs, fit.sse) == (entry.summary.nobs, pytest.approx(entry.summary.sse, 1e-12))
        actual = {
            row.source.name: (row.estimate, row.std_error) for row in fit.coefficients if row.source
        }
        for term, (estimate, std_error, _) in entry.summary.coefficients.items():
            assert actual[term] == pytest.approx((estimate, std_error), 1e-9), entry.spec.formula


def list_stale_formulas(study):
    return [entry.spec.formula for entry in study.history.values() if entry.stale_checksum]


def resave_study(opened, path):
    save_study(opened.study, opened.dataset, path)
    assert json.loads(path.read_bytes())["tui_spec_study"] == 2
    return open_study(path)


def test_every_model_keeps_its_estimates_or_is_marked_stale(fixture_directory):
    opened = open_study(fixture_directory / "version-1-survey.study")
    for current in (opened, resave_study(opened, fixture_directory / "resaved.study")):
        assert (len(current.study.history), current.study.unresolved.history) == (22, ())
        assert list_stale_formulas(current.study) == STALE_SURVEY_FORMULAS
        assert_saved_estimates(current)
        assert current.study.state == opened.study.state


def test_migrated_terms_keep_their_focus_roles_pins_and_restrictions(fixture_directory):
    study = open_study(fixture_directory / "version-1-survey.study").study
    state = study.state
    assert state.spec.formula == "y ~ c + I((a + b)^2) + num(c > 0) + a:num(c > 0)"
    assert str(state.spec.restrictions[0]) == "a:num(c > 0) - 2*I((a + b)^2) = 0"
    assert state.spec.has_term(state.settings.focus)
    assert state.settings.get_role(state.spec.terms[1]) == "control"
    assert list(map(str, state.candidates)) == ["I((a + c)^2)"]
    assert list(state.pins) == [entry.spec for entry in study.history.values()][:3]


def test_event_study_keeps_its_dropped_period(fixture_directory):
    opened = open_study(fixture_directory / "version-1-survey.study")
    spec = list(opened.study.history.values())[4].spec
    omitted = Engine(opened.dataset).get_estimates(spec).omitted
    assert [column.term for column in omitted] == ["period[6]:treat"]


def test_study_of_misread_file_resolves_every_model(fixture_directory):
    """Version 1 misdecoded the column names, and read two ambiguous columns as numbers."""
    opened = open_study(fixture_directory / "version-1-towns.study")
    assert "--number-columns doprava" in " ".join(opened.warnings)
    for current in (opened, resave_study(opened, fixture_directory / "resaved.study")):
        study = current.study
        assert (len(study.history), study.unresolved.history, len(study.state.pins)) == (4, (), 3)
        assert study.state.spec.formula == "útrata ~ příjem"
        assert study.state.pins[2].excluded_rows == (2,)
        assert str(study.state.settings.focus) == "příjem"
        assert list_stale_formulas(study) == ["útrata ~ příjem + město"]
        assert_saved_estimates(current)


def test_unresolved_model_is_migrated_when_its_data_is_restored(fixture_directory):
    without_c = load_dataset(fixture_directory / "survey.dta", ReadOptions(text_columns=["c"]))
    opened = open_study(fixture_directory / "version-1-survey.study", dataset=without_c)
    assert opened.study.unresolved.history
    save_study(opened.study, without_c, fixture_directory / "resaved.study")
    restored = open_study(
        fixture_directory / "resaved.study", dataset=load_dataset(fixture_directory / "survey.dta")
    )
    assert not restored.study.unresolved.history
    assert_saved_estimates(restored)


def test_version_2_fixture_opens_with_saved_estimates(fixture_directory):
    """Never regenerate this fixture: it represents files that users have saved."""
    opened = open_study(fixture_directory / "version-2.study")
    assert opened.study.state.spec.formula == "y ~ c + I((a + b)^2) + num(c > 0) + a:num(c > 0)"
    assert list_stale_formulas(opened.study) == STALE_SURVEY_FORMULAS
    assert [entry.saved_entry.model.version for entry in opened.study.unresolved.history] == [1]
    assert_saved_estimates(opened)
