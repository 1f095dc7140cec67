"""The sections of a Python script."""

from collections.abc import Iterator, Sequence
from typing import override

from tui_spec.export.codegen.base.builder import format_sequence
from tui_spec.export.codegen.base.writer import ScriptWriter
from tui_spec.export.codegen.facts import InputFile, RestrictionFacts
from tui_spec.export.codegen.python.covariance import COVARIANCE_CODES
from tui_spec.export.codegen.python.translator import (
    PythonTranslator,
    format_python_string,
    format_string_list,
)


class PythonWriter(ScriptWriter):
    """Writes a script that estimates with statsmodels, pyfixest or NumPy."""

    language = "Python"
    suffix = ".py"
    readable_formats = ("delimited text", "Parquet", "Stata")
    translator_class = PythonTranslator
    covariance_codes = COVARIANCE_CODES

    @override
    def generate_preamble(self) -> Iterator[str]:
        yield "\nimport numpy as np\nimport pandas as pd"
        if self.requires_fixed_effects_package:
            yield "import pyfixest as pf"
        if self.method == "standard":
            yield "import statsmodels.formula.api as smf"
        if self.method == "matrix":
            yield "from scipy import linalg, stats"
        if "finite" in self.translator.used_templates:
            yield '\nnp.seterr(divide="ignore", invalid="ignore", over="ignore")'

    @override
    def generate_input(self, input_file: InputFile) -> Iterator[str]:
        dtypes = [
            f"{format_python_string(column.heading)}: "
            + ("float" if column.kind == "number" else "object")
            for column in input_file.columns.values()
        ]
        yield f"path = {format_python_string(str(input_file.path))}"
        yield f"types = {format_sequence(dtypes, '{', '}')}"
        if input_file.format == "delimited text":
            arguments = ["path", "usecols=list(types)", "dtype=types", "keep_default_na=False"]
            arguments.append(f"na_values={format_string_list(input_file.missing_markers)}")
            if input_file.separator != ",":
                arguments.append(f"sep={format_python_string(input_file.separator)}")
            if input_file.decimal_mark == ",":
                arguments.append('decimal=","')
            yield format_sequence(arguments, "data = pd.read_csv(", ")")
        elif input_file.format == "Parquet":
            yield "data = pd.read_parquet(path, columns=list(types)).astype(types)"
            yield "data = data.reset_index(drop=True)"
        else:
            yield "data = pd.read_stata(path, convert_categoricals=False, convert_dates=False)"
            yield "data = data[list(types)].astype(types)"
        if input_file.headings != input_file.identifiers:
            identifiers = format_string_list(input_file.identifiers)
            yield f"data = data[list(types)].set_axis({identifiers}, axis=1)"

    @override
    def generate_sample(self, condition: str, required_variables: Sequence[str]) -> Iterator[str]:
        if condition:
            yield f"data = data[{condition}]"
        if self.facts.excluded_rows:
            indices = format_sequence(self.facts.excluded_rows)
            yield f'data = data.drop(index={indices}, errors="ignore")  # counted from 0'
        if weights := self.variables.weights:
            yield f'data = data[data["{weights}"] > 0]'
        yield f"data = data.dropna(subset={format_string_list(required_variables)}).copy()"

    @override
    def generate_singleton_removal(self, group_variables: Sequence[str]) -> Iterator[str]:
        groups = format_string_list(group_variables)
        yield f"""\
while True:
    alone = np.any([~data.duplicated(each, keep=False) for each in {groups}], axis=0)
    if not alone.any():
        break
    data = data[~alone].copy()"""

    @override
    def generate_standard_fit(self) -> Iterator[str]:
        yield f'formula = "{self.variables.format_formula()}"'
        arguments = [*self.render_snippets(self.covariance_code.standard), "use_t=True"]
        weights = self.variables.weights
        call = f'wls(formula, data, weights=data["{weights}"])' if weights else "ols(formula, data)"
        yield format_sequence(arguments, f"fit = smf.{call}.fit(", ")")
        yield from _generate_results("fit.params", "fit.bse", "fit.pvalues")

    @override
    def generate_fixed_effects_fit(self) -> Iterator[str]:
        yield f'formula = "{self.variables.format_formula(include_fixed_effects=True)}"'
        arguments = [
            "formula",
            "data",
            *self.render_snippets(self.covariance_code.fixed_effects),
            *self._generate_demeaning_options(),
        ]
        yield format_sequence(arguments, "fit = pf.feols(", ")")
        yield from _generate_results("fit.coef()", "fit.se()", "fit.pvalue()")

    @override
    def generate_matrix_fit(self) -> Iterator[str]:
        restrictions = self.facts.restrictions
        yield from self._generate_design()
        if restrictions:
            yield from self._generate_restrictions(restrictions)
        basis, origin = ("basis @ ", "origin + ") if restrictions else ("", "")
        yield f"""\
Q, triangle = np.linalg.qr(X)
bread = {basis}linalg.solve_triangular(triangle, np.eye(len(triangle)))
b = {origin}bread @ (Q.T @ y)
e = y - Q @ (Q.T @ y)
n, df = len(data), {self.facts.estimates.df_tests}"""
        if self.covariance_code.requires_leverage:
            yield from self._generate_leverage()
        yield from self.render_snippets(self.covariance_code.meat)
        yield "V = bread @ meat @ bread.T"
        if self.facts.covariance.has_negative_eigenvalues:
            yield "values, vectors = np.linalg.eigh(V)"
            yield "V = vectors * np.maximum(values, 0) @ vectors.T"
        yield "se = pd.Series(np.sqrt(np.diag(V)), terms).replace(0, np.nan)"
        yield from _generate_results("b", "se", "2 * stats.t.sf(abs(b / se), df)")

    def _generate_demeaning_options(self) -> Iterator[str]:
        if self.variables.weights:
            yield f'weights="{self.variables.weights}"'
        if len(self.variables.fixed_effects) > 1:
            yield "demeaner=pf.LsmrDemeaner(100_000, fixef_atol=1e-14, fixef_btol=1e-14)"

    def _generate_design(self) -> Iterator[str]:
        variables = self.variables
        yield f"terms = {format_string_list(variables.design_columns)}"
        yield f'names = ["{variables.outcome}", *terms]'
        if variables.fixed_effects:
            formula = f'f"{{name}} ~ 1 | {" + ".join(variables.fixed_effects)}"'
            arguments = ", ".join([formula, "data", *self._generate_demeaning_options()])
            yield f"fits = (pf.feols({arguments}) for name in names)"
            yield "columns = np.column_stack([fit.resid() for fit in fits])"
        else:
            yield "columns = data[names].to_numpy(float)"
        if variables.weights:
            yield f'columns = columns * np.sqrt(data[["{variables.weights}"]].to_numpy())'
        yield "y, X = columns[:, 0], columns[:, 1:]"

    def _generate_restrictions(self, restrictions: RestrictionFacts) -> Iterator[str]:
        yield from self.format_restriction_comment("@")
        yield f"""\
R = np.array({format_sequence(restrictions.matrix.tolist())})
r = np.array({restrictions.values.tolist()})
solved, free = {restrictions.solved_indices}, {format_sequence(restrictions.free_indices)}
origin, basis = np.zeros(len(terms)), np.eye(len(terms))[:, free]
origin[solved] = np.linalg.solve(R[:, solved], r)
basis[solved] = -np.linalg.solve(R[:, solved], R[:, free])
y, X = y - X @ origin, X @ basis"""

    def _generate_leverage(self) -> Iterator[str]:
        weights = self.variables.weights
        yield "leverage = (Q**2).sum(axis=1)"
        for effect in self.variables.fixed_effects:
            yield f'w = data["{weights}"]' if weights else "w = pd.Series(1, data.index)"
            yield f'leverage += (w / w.groupby(data["{effect}"]).transform("sum")).to_numpy()'


def _generate_results(estimates: str, standard_errors: str, p_values: str) -> Iterator[str]:
    items = [
        f'"estimate": {estimates}',
        f'"std_error": {standard_errors}',
        f'"p_value": {p_values}',
    ]
    yield format_sequence(items, "results = pd.DataFrame({", "})")
    yield "print(results.to_string())"
