import hashlib
from concurrent.futures import ThreadPoolExecutor
from threading import Thread

import numpy as np
import pytest

from tests.model.support import build_model, make_panel_data
from tui_spec.formula.terms import parse_term
from tui_spec.model.engine import Engine
from tui_spec.model.linalg.blocks import materialize_block
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.readers.loading import load_dataset


@pytest.fixture
def engine():
    return Engine(load_dataset(make_panel_data(3_000)))


@pytest.fixture
def passes(engine, monkeypatch):
    """The tasks of each pass that the engine's executor runs."""
    batches, run_pass = [], engine.executor.run_pass

    def record_pass(tasks):
        batches.append(tasks)
        return run_pass(tasks)

    monkeypatch.setattr(engine.executor, "run_pass", record_pass)
    return batches


@pytest.mark.parametrize(("effects", "max_pass_count"), [("", 5), (" | unit + year", 7)])
def test_toggle_takes_few_passes(engine, passes, effects, max_pass_count):
    spec = build_spec(engine.dataset, f"y ~ x + z + d{effects}")
    engine.get_fit(spec)
    passes.clear()
    engine.get_fit(spec.toggle_term(parse_term("v", engine.dataset)))
    assert 0 < len(passes) <= max_pass_count
    assert not any(task.needs_all_rows for tasks in passes for task in tasks)


def test_first_estimates_take_three_passes_for_any_number_of_terms(engine, passes):
    engine.get_estimates(build_spec(engine.dataset, "y ~ x + z + d + v + w + k + x^2 + x:z"))
    assert len(passes) == 3  # missing values, moments, cross-products


def test_removing_a_term_takes_no_pass(engine, passes):
    engine.get_estimates(build_spec(engine.dataset, "y ~ x + z + d"))
    passes.clear()
    engine.get_estimates(build_spec(engine.dataset, "y ~ x + d"))
    assert passes == []


def test_sample_key_is_the_digest_of_the_packed_row_mask():
    data = make_panel_data(234)
    expected = hashlib.sha256(np.packbits(data.z < 1).tobytes()).digest()
    assert build_model(data, "y ~ x", where="z < 1").sample.key == expected


def test_mean_columns_at_certain_levels_equal_the_indicator_block():
    coding = build_model(make_panel_data(), "y ~ x + h + g + g:h:x").design.info.codings[-1]
    rng = np.random.default_rng(0)
    values = rng.normal(size=30)
    codes = [rng.integers(len(levels), size=30) for levels in coding.sample_levels]
    factor_values = {coding.numeric_factors[0]: values} | {
        factor: np.eye(len(levels))[:, factor_codes]
        for factor, levels, factor_codes in zip(
            coding.categorical_factors, coding.sample_levels, codes, strict=True
        )
    }
    expected = materialize_block(coding.build_block([values], codes))
    np.testing.assert_array_equal(coding.build_mean_columns(factor_values), expected)


def test_call_from_a_second_thread_raises_runtime_error(engine):
    spec = build_spec(engine.dataset, "y ~ x")
    engine.get_fit(spec)
    with ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="owned by thread"):
        pool.submit(engine.get_fit, spec).result()


def test_ownership_passes_on_when_the_owner_ends(engine):
    spec = build_spec(engine.dataset, "y ~ x")
    thread = Thread(target=engine.get_fit, args=[spec])
    thread.start()
    thread.join()
    assert engine.get_fit(spec).nobs == 3_000
