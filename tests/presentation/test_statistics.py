from dataclasses import dataclass, replace

import pytest

import tui_spec
from tui_spec.analysis.comparison.model_comparison import ComparedModel
from tui_spec.model.results import Fit, HypothesisTest
from tui_spec.model.statistics import Statistic
from tui_spec.presentation.dispatch import build_document, build_records
from tui_spec.presentation.statistics import format_significance_marks, group_statistics

PSEUDO_R2 = Statistic("pseudo_r2", "pseudo R²", "r_squared")
FIRST_STAGE_F = Statistic("first_stage_f", "first-stage F", "test")
NEW_VALUES = {"pseudo_r2": 0.25, "first_stage_f": HypothesisTest(12.5, 0.002, 2, 500)}
PANEL_OPTIONS = {"time": "year", "panel": "nr"}


@dataclass(frozen=True, repr=False, kw_only=True)
class CustomFit(Fit):
    pseudo_r2: float
    first_stage_f: HypothesisTest

    def get_statistics(self):
        inherited = super().get_statistics()
        return {
            **{statistic: value for statistic, value in inherited.items() if statistic.key != "r2"},
            PSEUDO_R2: self.pseudo_r2,
            FIRST_STAGE_F: self.first_stage_f,
        }


@dataclass(frozen=True, repr=False, kw_only=True)
class CustomComparedModel(CustomFit, ComparedModel):
    pass


@pytest.fixture(scope="module")
def custom_fit():
    return CustomFit(**vars(tui_spec.fit("wage1", "wage ~ educ")), **NEW_VALUES)


def get_labels_by_group(fit):
    return [[statistic.short_label for statistic, _ in group] for group in group_statistics(fit)]


def test_fit_text_lists_exactly_the_statistics_of_a_result_subclass(custom_fit):
    lines = [" ".join(line.split()) for line in repr(custom_fit).splitlines()]
    assert "pseudo R² 0.2500" in lines
    assert "first-stage F F(2, 500) 12.5000 0.002 rejected" in lines
    assert not any(line.startswith("R²") for line in lines)


def test_fit_text_marks_significance_and_states_each_null_hypothesis():
    fit = tui_spec.fit("hprice1", "price ~ lotsize + sqrft + bdrms")
    lines = {line.split()[0]: " ".join(line.split()) for line in repr(fit).splitlines() if line}
    # Wooldridge, Introductory Econometrics, example 8.4.
    assert " 3.22 0.002 *** " in lines["lotsize"]
    assert "*" not in lines["bdrms"]
    assert lines["Breusch–Pagan"].startswith("Breusch–Pagan no heteroskedasticity χ²(3) 14.09")
    assert lines["Breusch–Pagan"].endswith(" 0.003 rejected")


def test_regression_table_has_a_row_for_the_statistics_of_any_model():
    comparison = tui_spec.compare("wage1", ["wage ~ educ", "wage ~ educ + exper"])
    ols_model, second_model = comparison.models
    custom_model = CustomComparedModel(**vars(second_model), **NEW_VALUES)
    comparison = replace(comparison, models=(ols_model, custom_model))
    rows = {label: cells for label, *cells in build_document(comparison)[0].rows}
    assert rows["R²"] == ["0.1648", ""]
    assert rows["pseudo R²"] == ["", "0.2500"]
    assert rows["first-stage F"] == ["", "12.50"]
    expected = {"row": "pseudo R²", "statistic": "", "model 1": None, "model 2": 0.25}
    assert expected in build_records(comparison)


def test_panel_groups_include_the_statistics_of_a_result_subclass(custom_fit):
    _, secondary_labels, test_labels = get_labels_by_group(custom_fit)
    assert (secondary_labels[-1], test_labels[-1]) == ("pseudo R²", "first-stage F")


def test_within_r2_replaces_adjusted_r2_as_a_primary_statistic():
    fit = tui_spec.fit("wagepan", "lwage ~ union | nr", **PANEL_OPTIONS)
    assert get_labels_by_group(fit) == [
        ["R²", "within R²", "AIC", "BIC"],
        ["HQ", "adj. R²", "SSE", "root MSE", "N − K"],
        ["RESET", "Wooldridge", "Breusch–Pagan", "Jarque–Bera", "overall F"],
    ]


@pytest.mark.parametrize(
    ("se", "label", "cluster_count"),
    [("cluster:nr", "clusters", 545), ("cluster:nr,year", "clusters (min.)", 8)],
)
def test_cluster_count_is_primary_and_jarque_bera_is_not(se, label, cluster_count):
    groups = group_statistics(tui_spec.fit("wagepan", "lwage ~ union", se=se))
    values = {statistic.short_label: value for statistic, value in groups.primary_measures}
    assert values[label] == cluster_count
    primary_keys = [statistic.key for statistic, _ in groups.tests if statistic.is_primary]
    assert primary_keys == ["reset", "breusch_pagan"]


@pytest.mark.parametrize(
    ("se", "json_value", "display_label"),
    [
        ("classical", "classical errors", "conventional SE"),
        ("hc1", "HC1 robust errors", "robust SE (HC1)"),
        ("cluster:nr", "errors clustered by nr", "SE clustered by nr"),
        ("hac:4", "Newey–West errors, 4 lags", "Newey–West SE (4 lags)"),
    ],
)
def test_standard_errors_have_a_display_label_and_a_json_value(se, json_value, display_label):
    fit = tui_spec.fit("wagepan", "lwage ~ union", se=se, **PANEL_OPTIONS)
    assert (fit.errors, fit.short_errors) == (json_value, display_label)
    assert display_label in repr(fit)


@pytest.mark.parametrize(
    ("p_value", "expected"),
    [(None, ""), (0.1, ""), (0.099, "*"), (0.05, "*"), (0.049, "**"), (0.009, "***")],
)
def test_significance_marks_use_strict_thresholds(p_value, expected):
    assert format_significance_marks(p_value) == expected


def test_time_series_without_intercept_has_uncentered_r2_and_serial_correlation_tests():
    fit = tui_spec.fit("phillips", "inf ~ 0 + unem", time="year")
    primary_labels, _, test_labels = get_labels_by_group(fit)
    assert primary_labels == ["uncentered R²", "adj. uncent. R²", "AIC", "BIC"]
    assert test_labels == [
        "RESET",
        "Breusch–Godfrey",
        "Jarque–Bera",
        "Breusch–Pagan",
        "Durbin–Watson",
        "overall F",
    ]


@pytest.mark.parametrize(
    ("data", "formula", "options"),
    [
        ("wagepan", "lwage ~ union | nr", PANEL_OPTIONS),
        ("phillips", "inf ~ 0 + unem", {"time": "year"}),
    ],
)
def test_statistic_keys_are_attributes_of_the_result(data, formula, options):
    fit = tui_spec.fit(data, formula, **options)
    for statistic, value in fit.get_statistics().items():
        assert getattr(fit, statistic.key) == value
