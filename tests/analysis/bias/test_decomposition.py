import pytest
import statsmodels.formula.api as smf
from pytest import approx

import tui_spec
from tests.confounded_data import make_confounded_data
from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.bias.decomposition import decompose_bias
from tui_spec.errors import InputError
from tui_spec.model.spec.model_spec import build_spec

pytestmark = pytest.mark.usefixtures("partition_count")

DATA = make_confounded_data()


def get_bias_by_term(result):
    return {contribution.term: contribution.bias for contribution in result.contributions}


def compute_reference_biases(data, short, added_terms, weights=1.0):
    """Regress each added term's component of the long model's fitted values on `short`."""
    long = smf.wls(f"y ~ {short} + {' + '.join(added_terms)}", data, weights=weights).fit()
    biases = []
    for term in added_terms:
        is_term_column = [name.startswith(term) for name in long.model.exog_names]
        component = long.model.exog[:, is_term_column] @ long.params[is_term_column]
        auxiliary = smf.wls(
            f"component ~ {short}", data.assign(component=component), weights=weights
        ).fit()
        biases.append(auxiliary.params["x"])
    return biases


@pytest.mark.parametrize("row_count", [400, 4000], ids=["by QR", "by cross-products"])
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    ("short", "long", "reference_terms", "added_terms"),
    [
        ("x + d", "x + d + z + v", "x + d", ["z", "v"]),
        ("x + d", "region + x + z + d", "x + d", ["region", "z"]),
        (
            "x | firm + year",
            "x + z + region | firm + year",
            "x + C(firm) + C(year)",
            ["z", "region"],
        ),
        ("x + d", "x + d + z | firm", "x + d", ["z", "C(firm)"]),
        ("x | year", "x + v | year + firm", "x + C(year)", ["v", "C(firm)"]),
        ("x + C(year)", "x + z | year", "x + C(year)", ["z", None]),
        ("x + region:v", "x + v + region:v + z", "x + region:v", [None, "z"]),
    ],
)
def test_contributions_match_auxiliary_regressions(
    row_count, weights, short, long, reference_terms, added_terms
):
    data = make_confounded_data(row_count).assign(firm=lambda table: table.firm % 50)
    result = tui_spec.explain(data, f"y ~ {short}", f"y ~ {long}", "x", weights=weights)
    expected = iter(
        compute_reference_biases(
            data, reference_terms, list(filter(None, added_terms)), data.w if weights else 1.0
        )
    )
    biases = [contribution.bias for contribution in result.contributions]
    assert biases == approx(
        [next(expected) if term else 0 for term in added_terms], rel=1e-7, abs=1e-10
    )
    assert sum(biases) == approx(result.short - result.long)


def test_dropped_rows_are_a_separate_contribution():
    result = tui_spec.explain(DATA, "y ~ x", "y ~ x + incomplete", "x")
    common = DATA.dropna()
    assert result.short == approx(smf.ols("y ~ x", DATA).fit().params["x"])
    assert result.short_on_common_rows == approx(smf.ols("y ~ x", common).fit().params["x"])
    assert result.due_to_rows == approx(result.short - result.short_on_common_rows)
    assert result.nobs_common == len(common)
    (contribution,) = result.contributions
    assert contribution.effect == approx(
        smf.ols("y ~ x + incomplete", common).fit().params["incomplete"]
    )
    assert contribution.slope == approx(smf.ols("incomplete ~ x", common).fit().params["x"])


def test_decomposition_is_exact_under_a_restriction():
    result = tui_spec.explain(DATA, "y ~ x + v", "y ~ x + v + z", "v", restrict="x + v = 1")
    data = DATA.assign(y_minus_x=DATA.y - DATA.x, v_minus_x=DATA.v - DATA.x)
    (contribution,) = result.contributions
    assert contribution.effect == approx(
        smf.ols("y_minus_x ~ v_minus_x + z", data).fit().params["z"]
    )
    assert contribution.slope == approx(smf.ols("z ~ v_minus_x", data).fit().params["v_minus_x"])
    assert contribution.bias == approx(result.difference)


def test_added_intercept_has_a_contribution():
    result = tui_spec.explain(DATA, "y ~ 0 + x", "y ~ x", "x")
    assert get_bias_by_term(result) == {"(intercept)": approx(result.difference)}


def test_std_error_ratio_uses_covariance_type_and_common_sample():
    ratio = tui_spec.explain(DATA, "y ~ x", "y ~ x + incomplete", "x", se="cluster:firm").cost
    common = DATA.dropna()
    options = {"cov_type": "cluster", "cov_kwds": {"groups": common.firm}}
    assert ratio.short == approx(smf.ols("y ~ x", common).fit(**options).bse["x"])
    assert ratio.long == approx(smf.ols("y ~ x + incomplete", common).fit(**options).bse["x"])
    assert ratio.overlap == approx((1 - common.x.corr(common.incomplete) ** 2) ** -0.5)
    assert ratio.overlap * ratio.residuals == approx(ratio.long / ratio.short)


def test_default_focus_is_scale_invariant():
    for scale in (1e-6, 1, 1e6):
        data = DATA.assign(size=DATA["size"] * scale)
        assert tui_spec.explain(data, "y ~ size + x", "y ~ size + x + z").focus == "x"


def test_focus_accepts_a_level_or_an_interaction_in_either_factor_order():
    result = tui_spec.explain(DATA, "y ~ region + d:v", "y ~ v:d + region + x", "region[West]")
    assert get_bias_by_term(result) == {"x": approx(result.difference)}
    result = tui_spec.explain(DATA, "y ~ region + d:v", "y ~ v:d + region + x", "d:v")
    assert result.short == approx(smf.ols("y ~ region + d:v", DATA).fit().params["d:v"])
    assert get_bias_by_term(result) == {"x": approx(result.difference)}


def test_power_of_focus_is_not_reported_as_bias():
    assert "is not bias" in " ".join(repr(tui_spec.explain(DATA, "y~x", "y~x+x^2", "x")).split())


@pytest.mark.parametrize(
    ("long", "reason"), [("y ~ x + v", "not nested"), ("size ~ x + z + v", "outcomes differ")]
)
def test_non_decomposable_pair_reports_estimates_and_reason(long, reason):
    result = tui_spec.explain(DATA, "y ~ x + z", long, "x")
    assert result.long == approx(smf.ols(long, DATA).fit().params["x"])
    assert reason in result.contributions.reason
    assert reason in repr(result)


def test_decomposition_is_not_applicable_to_disjoint_samples():
    engine, short = build_engine_and_spec(DATA, "y ~ x", where="d == 0")
    long = build_spec(engine.dataset, "y ~ x + z", where="d == 1")
    assert "observations in common" in decompose_bias(engine, short, long, "x").reason


@pytest.mark.parametrize(
    ("short", "long", "focus", "message_pattern"),
    [
        ("y ~ x", "y ~ x + z", "z", "short model: z is not a term"),
        ("y ~ x", "y ~ x + z", "nothing", "no column named nothing"),
        ("y ~ region", "y ~ region + z", "region", r"Name one, such as region\[North\]"),
        ("y ~ x + z", "y ~ x", "x", "fewer terms first"),
        (
            "y ~ I(2*firm)",
            "y ~ I(2*firm) + x | firm",
            "I(2*firm)",
            "long model: .*firm fixed effects",
        ),
        ("y ~ 0 + x", "y ~ 0 + z", None, "no coefficient in common"),
    ],
)
def test_invalid_input_raises_input_error(short, long, focus, message_pattern):
    with pytest.raises(InputError, match=message_pattern):
        tui_spec.explain(DATA, short, long, focus)
