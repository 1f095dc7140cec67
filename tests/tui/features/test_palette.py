"""The palette's search, its entries for views and statistics, and screenshots."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from tests.tui.app_driver import run_explorer
from tests.tui.support import read_bundled_frame
from tui_spec.model import statistics
from tui_spec.tui.core.workspace import PanelName
from tui_spec.tui.features.help.keywords import COMMAND_KEYWORDS, STATISTIC_INDEX, VIEW_INDEX
from tui_spec.tui.features.help.search import search_entries

STATISTICS = [item for item in vars(statistics).values() if isinstance(item, statistics.Statistic)]
# The expected first entry: a command id, a view's class name, a statistic, or a label.
QUERIES_BY_TARGET = {
    "model.toggle_categorical": ["dummy", "dummy variable", "factor"],
    "model.set_standard_errors": ["robust", "coeftest", "vce(robust)", "cluster", "newey west"],
    "model.set_fixed_effects": ["fixed effects", "xtreg", "reghdfe", "feols", "xtreg y x, fe"],
    "model.transform": ["interaction", "log", "quadratic"],
    "model.edit_filter": ["subset", "keep if"],
    "model.set_weights": ["wls", "aweight"],
    "hypotheses.test_terms": ["F test", "f-test", "testparm"],
    "hypotheses.edit_restrictions": ["lincom", "linearHypothesis"],
    "export.open": ["latex", "esttab", "stargazer"],
    "help.save_screenshot": ["screenshot"],
    "tour.start": ["tour", "tutorial"],
    "ResidualTestsView": ["heteroskedasticity", "heteroscedasticity", "estat", "hetroskedasticity"],
    "CollinearityView": ["multicollinearity", "vif", "estat vif"],
    "InfluenceView": ["outlier", "cook"],
    "PredictionView": ["prediction interval", "forecast"],
    "FittedResidualsView": ["rvfplot"],
    "AddedVariableView": ["avplot"],
    "QuantilePlotView": ["qqplot", "qnorm"],
    "LastChangeView": ["omitted variable bias"],
    statistics.RESET: ["ovtest", "estat ovtest", "resettest"],
    statistics.BREUSCH_PAGAN: ["hettest", "estat hettest", "bptest", "test for heteroskedasticity"],
    statistics.DURBIN_WATSON: ["durbin", "dwtest"],
    statistics.R2: ["r2", "r squared"],
    "correlation matrix": ["correlation", "pwcorr"],
    "residual histogram": ["histogram"],
}


def list_tab_views(screen):
    return [(tab, view) for tab in screen.context.workspace.tabs for view in tab.views]


def get_expected_label(screen, target):
    if isinstance(target, statistics.Statistic):
        return target.label
    labels = {
        type(view).__name__: f"{tab.name}: {view.title}" for tab, view in list_tab_views(screen)
    }
    labels |= {bound.command.id: bound.title for bound in screen.context.list_active_commands()}
    return labels.get(target, target)


def test_first_match_is_expected_entry():
    with run_explorer("wage1") as screen:
        expected = {
            query: get_expected_label(screen, target)
            for target, queries in QUERIES_BY_TARGET.items()
            for query in queries
        }
        entries = screen.press("ctrl+p").context.dialogs[-1]._entries
        assert {query: search_entries(query, entries)[0].label for query in expected} == expected
        assert screen.press(["zzzz"]).find_line("Nothing matches")


def test_palette_finds_command_by_declared_synonym(monkeypatch):
    with run_explorer("wage1") as screen:
        table = screen.context.command_table
        command = replace(table.get_command("file_picker.open"), synonyms=("webuse",))
        monkeypatch.setattr(table, "global_commands", [command, *table.global_commands])
        assert screen.run_palette_item("webuse").find_line("open a dataset")


def test_every_view_has_entry_that_opens_it():
    with run_explorer("wage1") as screen:
        workspace = screen.context.workspace
        views = [view for _, view in list_tab_views(screen)]
        for tab, view in reversed(list_tab_views(screen)):
            screen.run_palette_item(f"{tab.name}: {view.title}")
            assert workspace.tab.view is view
        panels = {
            "histogram": PanelName.RESIDUALS,
            "goodness of fit": PanelName.FIT,
            "variable list": PanelName.VARIABLES,
        }
        for query, panel in panels.items():
            screen.press("4").run_palette_item(query)
            assert workspace.focused_panel is panel
            views.append(workspace.focused_view)
        assert {type(view).__name__ for view in views} == set(VIEW_INDEX)
        correlation = read_bundled_frame("wage1")[["exper", "tenure"]].corr().iloc[0, 1]
        line = screen.run_palette_item("correlation").find_line("3 tenure")
        assert f"{correlation:.2f}".removeprefix("0") in line


def test_keywords_refer_to_existing_commands_and_statistics():
    assert set(STATISTIC_INDEX) == {statistic.key for statistic in STATISTICS}
    with run_explorer("wage1") as screen:
        assert set(COMMAND_KEYWORDS) <= {c.id for c in screen.context.command_table.global_commands}


@pytest.mark.parametrize("statistic", STATISTICS, ids=lambda statistic: statistic.label)
def test_every_statistic_has_entry_that_shows_it(statistic):
    frame = read_bundled_frame("wage1").assign(
        period=range(526), unit=lambda rows: rows.period // 10, year=lambda rows: rows.period % 10
    )
    formula, options = "wage ~ educ + exper", {"time": "period"}
    if statistic in (statistics.UNCENTERED_R2, statistics.ADJUSTED_UNCENTERED_R2):
        formula += " - 1"
    elif statistic in (statistics.WITHIN_R2, statistics.WOOLDRIDGE, statistics.CLUSTER_COUNT):
        formula += " | unit"
        options = {"time": "year", "panel": "unit", "se": "cluster:unit"}
    elif statistic is statistics.MIN_CLUSTER_COUNT:
        options = {"se": "cluster:unit,year"}
    with run_explorer(frame, formula, **options) as screen:
        if statistic is statistics.GENERALIZED_R2:
            screen.press("p").enter_formula("log(wage) ~ educ")
        screen.press("2").run_palette_item(statistic.label)
        assert not screen.context.dialogs
        labels = (statistic.label, statistic.panel_label, statistic.table_label)
        assert any(re.search(f"│ +{re.escape(label)} ", screen.text) for label in labels)


@pytest.mark.parametrize(
    ("query", "prerequisite"),
    [("durbin", "a time variable"), ("within r2", "fixed effects"), ("xtserial", "time and panel")],
)
def test_unreported_statistic_opens_dialog_for_its_prerequisite(query, prerequisite):
    with run_explorer("wage1") as screen:
        assert screen.run_palette_item(query).find_line(f"needs {prerequisite}")
        assert screen.context.dialogs


def test_screenshot_omits_palette_and_keeps_existing_file(working_directory):
    existing_path = working_directory / "tui-spec-screenshot-1.svg"
    existing_path.write_text("earlier")
    with run_explorer("wage1") as screen:
        screen.run_palette_item("screenshot").press()
        expected_path = working_directory / "tui-spec-screenshot-2.svg"
        assert str(expected_path) in "".join(screen.text.split())
    text = "".join(ElementTree.parse(expected_path).getroot().itertext())
    assert "educ" in text and "screenshot" not in text
    assert existing_path.read_text() == "earlier"


def test_screenshot_reports_write_failure(working_directory, monkeypatch):
    with run_explorer("wage1") as screen:
        (directory := working_directory / "removed").mkdir()
        monkeypatch.chdir(directory)
        directory.rmdir()
        assert screen.run_palette_item("screenshot").press().find_line("could not be saved")
