import pickle

import pytest

from tests.engine_support import build_engine_and_spec
from tui_spec.analysis.advice.findings import DecomposedChange, PossibleConfounder, Remark
from tui_spec.analysis.advice.rules import collect_findings
from tui_spec.model.spec.model_spec import build_spec
from tui_spec.model.spec.settings import AnalysisSettings


def test_removing_a_term_yields_picklable_findings_with_its_decomposition_first():
    engine, spec = build_engine_and_spec("edu_inc", "log(faminc) ~ he")
    previous_spec = build_spec(engine.dataset, "log(faminc) ~ he + we")
    findings = collect_findings(engine, engine.get_fit(spec), AnalysisSettings(), previous_spec)
    change = findings[0]
    assert isinstance(change, DecomposedChange)
    assert change.difference == pytest.approx(change.contributions[0].bias)
    assert findings[1] == PossibleConfounder("we", is_removal=True)
    assert findings[-1] is Remark.PURPOSE_UNSET
    assert pickle.loads(pickle.dumps(findings)) == findings
