"""2SLS and logit, defined only here, get every covariance type without a change to the package."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit
from statsmodels.sandbox.regression.gmm import IV2SLS

from tests.model.support import ROW_COUNTS, assert_allclose, get_coefficient_field, make_panel_data
from tui_spec.compute.row_values import map_rows
from tui_spec.errors import InputError
from tui_spec.formula.terms import parse_formula
from tui_spec.model.design.design_matrix import DesignMatrix
from tui_spec.model.design.frame import SampleFrame, Weights
from tui_spec.model.design.least_squares import LeastSquaresSolution
from tui_spec.model.design.r_factor import factor_blocks
from tui_spec.model.design.term_blocks import TermBlock, combine_blocks
from tui_spec.model.engine import Engine
from tui_spec.model.estimators.base import Capability, Estimator, FittedModel
from tui_spec.model.estimators.registry import ESTIMATORS
from tui_spec.model.estimators.summary import collect_common_fields
from tui_spec.model.inference.covariance import CovarianceInputs, build_covariance_estimator
from tui_spec.model.linalg.blocks import DenseBlock
from tui_spec.model.results import Estimates, NotApplicable
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset


class ExampleModel(FittedModel):
    def __init__(self, spec, design, inputs):
        super().__init__(spec, design, build_covariance_estimator(design.frame, spec.covariance))
        self.coefficients, self.inputs = inputs.score_design.coefficients, inputs

    @cached_property
    def covariance_inputs(self):
        return self.inputs

    def build_estimates(self, settings):
        solution = self.inputs.score_design
        return Estimates(
            **collect_common_fields(self, settings, solution, solution.df_resid),
            **dict.fromkeys(["r2", "adj_r2", "aic", "bic", "hq", "within_r2", "sigma", "sse"]),
            nobs=self.sample.row_count,
            overall_f=self.test_terms(self.spec.terms),
            log_weight_sum=0.0,
        )


class TwoStageEstimator(Estimator):
    """Instruments the regressors with z, v and d."""

    label = "2SLS"
    capabilities = frozenset({Capability.FIXED_EFFECTS})

    def fit_model(self, context, spec, sample):
        frame = SampleFrame(context, sample, spec.time_spec, None, spec.absorbed)
        design = DesignMatrix(frame, spec)
        instruments = DesignMatrix(frame, parse_formula("y ~ z + v + d", context.dataset))
        blocks = [*design.blocks, *instruments.blocks]
        factor = factor_blocks(frame, blocks)
        design_count, added_count = len(design.target_weights), len(instruments.target_weights)
        x = np.pad(design.regressor_weights, ((0, added_count), (0, 0)))
        y = np.pad(design.target_weights, (0, added_count))
        z = np.pad(instruments.regressor_weights, ((design_count, 0), (0, 0)))
        projected = z @ np.linalg.lstsq(factor.matrix @ z, factor.matrix @ x)[0]
        second_stage = LeastSquaresSolution(frame, blocks, factor, projected, y)
        structural = y - x @ second_stage.coefficients
        dispersion = np.linalg.norm(factor.matrix @ structural) ** 2 / second_stage.df_resid
        inputs = CovarianceInputs(second_stage, combine_blocks(blocks, structural), dispersion)
        return ExampleModel(spec, design, inputs)


def compute_logit_weights(predictor):
    return expit(predictor) * expit(-predictor)


def compute_working_response(predictor, outcome):
    return DenseBlock(predictor + (outcome - expit(predictor)) / compute_logit_weights(predictor))


class LogitEstimator(Estimator):
    label = "Logit"

    def fit_model(self, context, spec, sample):
        plain = DesignMatrix(SampleFrame(context, sample, spec.time_spec), spec)
        coefficients = np.zeros(len(plain.info.regressors))
        for _ in range(8):
            predictor = combine_blocks(plain.blocks, plain.regressor_weights @ coefficients)
            weights = Weights.from_values(map_rows(compute_logit_weights, predictor))
            frame = SampleFrame(context, sample, spec.time_spec, weights)
            design = DesignMatrix(frame, spec)
            outcome = frame.describe_values(spec.outcome)
            response = TermBlock(None, 1, map_rows(compute_working_response, predictor, outcome))
            (response,) = frame.transform_blocks([response])
            blocks, target = [*design.blocks[:-1], response], design.target_weights.copy()
            target[0] = response.scales.means[0]
            factor = factor_blocks(frame, blocks)
            step = LeastSquaresSolution(frame, blocks, factor, design.regressor_weights, target)
            coefficients = step.coefficients
        return ExampleModel(
            spec, design, CovarianceInputs(step, step.residuals, 1.0, is_asymptotic=True)
        )


@pytest.fixture(autouse=True)
def register_estimators(monkeypatch):
    monkeypatch.setitem(ESTIMATORS, "2sls", TwoStageEstimator())
    monkeypatch.setitem(ESTIMATORS, "logit", LogitEstimator())


@pytest.fixture(params=ROW_COUNTS)
def data(request):
    return make_panel_data(request.param).assign(high=lambda d: (d.y > d.y.median()) * 1.0)


def fit_with(estimator, data, formula, **options):
    engine = Engine(load_dataset(data))
    spec = build_spec(engine.dataset, formula, **options)
    engine.get_fit(spec)  # the cached OLS results must not be reused
    return engine.get_fit(replace(spec, estimator=estimator))


def test_two_stage_classical_errors_use_structural_residuals(data):
    regressors, instruments = (sm.add_constant(data[list(names)]) for names in ("xz", "zvd"))
    expected = IV2SLS(data.y, regressors, instruments).fit()
    actual = fit_with("2sls", data, "y ~ x + z")
    assert_allclose(get_coefficient_field(actual, "estimate"), expected.params)
    assert_allclose(get_coefficient_field(actual, "std_error"), expected.bse)


@pytest.mark.parametrize(("se", "vcov"), [("hc1", "hetero"), ("cluster:unit", {"CRV1": "unit"})])
def test_two_stage_robust_errors_with_fixed_effects(data, se, vcov):
    import pyfixest

    expected = pyfixest.feols("y ~ z + [x ~ v + d] | year", data, vcov=vcov)
    actual = fit_with("2sls", data, "y ~ x + z | year", se=se)
    assert_allclose(get_coefficient_field(actual, "estimate"), expected.coef()[["x", "z"]])
    assert_allclose(get_coefficient_field(actual, "std_error"), expected.se()[["x", "z"]])


@pytest.mark.parametrize("se", ["classical", "hc0", "cluster:unit"])
def test_logit_uses_normal_and_chi_squared_inference(data, se):
    options = {
        "classical": {},
        "hc0": {"cov_type": "HC0"},
        "cluster:unit": {"cov_type": "cluster", "cov_kwds": {"groups": data.unit}},
    }[se]
    expected = sm.Logit(data.high, sm.add_constant(data[["x", "z"]])).fit(disp=0, **options)
    actual = fit_with("logit", data, "high ~ x + z", se=se)
    assert_allclose(get_coefficient_field(actual, "estimate"), expected.params)
    assert_allclose(get_coefficient_field(actual, "ci_low"), expected.conf_int()[0], 1e-7)
    wald = expected.wald_test(np.eye(3)[1:], use_f=False, scalar=True)
    assert_allclose(actual.overall_f.statistic, wald.statistic, 1e-7)
    assert actual.overall_f.df_den is None
    assert isinstance(actual.reset, NotApplicable)
    assert "(intercept)" in repr(actual)


@pytest.mark.parametrize(
    ("formula", "options", "feature"),
    [
        ("high ~ x | year", {}, "fixed effects"),
        ("high ~ x", {"weights": "w"}, "weights"),
        ("high ~ x + z", {"restrict": "z = 0"}, "imposed restrictions"),
        ("high ~ x", {"se": "hc3"}, "standard errors that use leverage"),
    ],
)
def test_undeclared_capability_raises_input_error(data, formula, options, feature):
    with pytest.raises(InputError, match=f"Logit does not support {feature}"):
        fit_with("logit", data, formula, **options)


def test_least_squares_analysis_rejects_another_estimator(data):
    engine = Engine(load_dataset(data))
    spec = replace(build_spec(engine.dataset, "high ~ x"), estimator="logit")
    with pytest.raises(InputError, match="OLS only, not to Logit"):
        engine.get_ols_model(spec)
