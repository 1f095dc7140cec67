"""The sections of a Stata script."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import batched
from typing import override

from tui_spec.export.codegen.base.writer import ScriptWriter
from tui_spec.export.codegen.facts import InputFile, RestrictionFacts
from tui_spec.export.codegen.stata.covariance import COVARIANCE_CODES
from tui_spec.export.codegen.stata.translator import StataTranslator

_MAX_INLIST_NUMBERS = 200
_MAX_VARIABLES_PER_LINE = 8


class StataWriter(ScriptWriter):
    """Writes a do-file that estimates with regress, newey, reghdfe or Mata."""

    language = "Stata"
    suffix = ".do"
    readable_formats = ("delimited text", "Stata")
    translator_class = StataTranslator
    covariance_codes = COVARIANCE_CODES
    # reghdfe counts one parameter fewer for each additional connected component; tui-spec does not.
    requires_connected_effects = True
    max_cluster_dimensions = 1

    @override
    def generate_preamble(self) -> Iterator[str]:
        yield from self.translator.format_comment(
            "This script has not been run: compare its results with those at its end."
        )
        if self.requires_fixed_effects_package:
            yield from self.translator.format_comment(
                "It needs reghdfe: ssc install require, ssc install ftools, ssc install reghdfe."
            )
        yield "\nversion 16\nset varabbrev off"

    @override
    def generate_input(self, input_file: InputFile) -> Iterator[str]:
        path = self.translator.format_string(input_file.path.as_posix())
        if not path.startswith('"'):  # `using` accepts only a literal or a macro.
            yield f"local path = {path}"
            path = """`"`macval(path)'"'"""
        if input_file.format == "Stata":
            yield f"use {' '.join(input_file.headings)} using {path}, clear"
            yield from _generate_renaming(input_file.headings, input_file.identifiers)
        else:
            yield from self._generate_delimited_input(input_file, path)
        if self.facts.spec.excluded_rows:
            yield f"generate long {self._row_number_variable} = _n"

    @override
    def generate_sample(self, condition: str, required_variables: Sequence[str]) -> Iterator[str]:
        if condition:
            yield f"keep if ({condition}) == 1"
        for indices in batched(self.facts.excluded_rows, _MAX_INLIST_NUMBERS, strict=False):
            row_numbers = ", ".join(str(index + 1) for index in indices)
            yield f"drop if inlist({self._row_number_variable}, {row_numbers})"
        for variables in batched(required_variables, _MAX_VARIABLES_PER_LINE, strict=False):
            yield f"drop if missing({', '.join(variables)})"
        if weights := self.variables.weights:
            yield f"keep if {weights} > 0"

    @override
    def generate_singleton_removal(self, group_variables: Sequence[str]) -> Iterator[str]:
        yield "local before = 0\nwhile `before' != _N {\n    local before = _N"
        yield from (f"    bysort {groups}: drop if _N == 1" for groups in group_variables)
        yield "}"

    @override
    def generate_standard_fit(self) -> Iterator[str]:
        code = self.covariance_code
        yield from self.render_snippets(code.setup)
        options = list(self.render_snippets(code.standard))
        yield self._format_estimation_command(code.command or "regress", options)

    @override
    def generate_fixed_effects_fit(self) -> Iterator[str]:
        options = [self._absorb_options, *self.render_snippets(self.covariance_code.fixed_effects)]
        yield self._format_estimation_command("reghdfe", options)

    @override
    def generate_matrix_fit(self) -> Iterator[str]:
        facts, variables = self.facts, self.variables
        columns = [variables.outcome, *variables.design_columns]
        for index, column in enumerate(columns if variables.fixed_effects else []):
            columns[index] = self.translator.allocator.allocate_identifier(f"{column} within")
            options = f"{self._absorb_options} residuals({columns[index]})"
            yield f"quietly reghdfe {column}{self._weight_clause}, {options}"
        # Mata cannot define Stata variables, so this code is rendered before the Mata block opens.
        leverage_lines = [self._define_leverage()] if self.covariance_code.requires_leverage else []
        meat_lines = list(self.render_snippets(self.covariance_code.meat))
        yield f'mata:\ncolumns = st_data(., "{" ".join(columns)}")'
        if variables.weights:
            yield f'columns = columns :* sqrt(st_data(., "{variables.weights}"))'
        yield "y = columns[., 1]\nX = columns[., 2..cols(columns)]"
        if facts.restrictions:
            yield from self._generate_restrictions(facts.restrictions)
        basis, origin = ("basis * ", "origin + ") if facts.restrictions else ("", "")
        yield f"""\
hqrd(X, H = ., tau = ., triangle = .)
Q = hqrdq1(H, tau)
bread = {basis}solveupper(triangle, I(cols(X)), 0)
b = {origin}bread * cross(Q, y)
e = y - Q * cross(Q, y)
n = rows(X)
df = {facts.estimates.df_tests}"""
        yield from leverage_lines + meat_lines
        yield "V = makesymmetric(bread * meat * bread')"
        if facts.covariance.has_negative_eigenvalues:
            yield "symeigensystem(V, vectors = ., values = .)"
            yield "V = makesymmetric((vectors :* (values :* (values :> 0))) * vectors')"
        yield self._format_matrix_results()

    @cached_property
    def _row_number_variable(self) -> str:
        return self.translator.allocator.allocate_identifier("row")

    @property
    def _weight_clause(self) -> str:
        return f" [aweight = {self.variables.weights}]" if self.variables.weights else ""

    @property
    def _absorb_options(self) -> str:
        return f"absorb({' '.join(self.variables.fixed_effects)}) tolerance(1e-12)"

    def _generate_delimited_input(self, input_file: InputFile, path: str) -> Iterator[str]:
        default_names = [f"v{input_file.header.index(name) + 1}" for name in input_file.headings]
        separator = '"\\t"' if input_file.separator == "\t" else f'"{input_file.separator}"'
        yield f"import delimited using {path}, clear delimiters({separator}) ///"
        yield '    varnames(nonames) stringcols(_all) bindquotes(strict) encoding("utf-8")'
        yield f"drop in 1\nkeep {' '.join(default_names)}"
        yield from _generate_renaming(default_names, input_file.identifiers)
        markers = list(map(self.translator.format_string, filter(None, input_file.missing_markers)))
        for identifier in input_file.identifiers if markers else ():
            is_missing = self.translator.format_membership(identifier, markers)
            yield f'replace {identifier} = "" if {is_missing}'
        if identifiers := input_file.numeric_identifiers:
            options = "replace force dpcomma" if input_file.decimal_mark == "," else "replace force"
            yield f"destring {' '.join(identifiers)}, {options}"

    def _format_estimation_command(self, command: str, options: Sequence[str]) -> str:
        if not self.facts.spec.intercept:
            options = ["noconstant", *options]
        words = [command, self.variables.outcome, *self.variables.formula_terms]
        statement = " ".join(words) + self._weight_clause
        return f"{statement}, {' '.join(options)}" if options else statement

    def _define_leverage(self) -> str:
        """Define the fixed effect's part of the leverage; return the Mata line for the total."""
        translator, effects = self.translator, self.variables.fixed_effects
        if not effects:
            return "leverage = rowsum(Q:^2)"
        weights = self.variables.weights or "1"
        total = translator.allocator.allocate_identifier("total")
        translator.lines.append(f"egen double {total} = total({weights}), by({effects[0]})")
        weight_fraction = translator.define_variable("share", f"{weights} / {total}")
        return f'leverage = rowsum(Q:^2) + st_data(., "{weight_fraction}")'

    def _generate_restrictions(self, restrictions: RestrictionFacts) -> Iterator[str]:
        yield from self.format_restriction_comment("*")
        yield f"""\
R = {_format_matrix(restrictions.matrix.tolist())}
r = {_format_matrix([value] for value in restrictions.values.tolist())}
solved = {_format_matrix([[index + 1 for index in restrictions.solved_indices]])}
free = {_format_matrix([[index + 1 for index in restrictions.free_indices]])}
origin = J(cols(X), 1, 0)
origin[solved', 1] = lusolve(R[., solved], r)
basis = I(cols(X))
basis = basis[., free]
basis[solved', .] = -lusolve(R[., solved], R[., free])
y = y - X * origin
X = X * basis"""

    def _format_matrix_results(self) -> str:
        estimates, outcome = self.facts.estimates, self.variables.outcome
        names = " ".join(self.variables.design_columns)
        return f"""\
st_matrix("__b", b')
st_matrix("__V", V)
end
matrix colnames __b = {names}
matrix colnames __V = {names}
matrix rownames __V = {names}
ereturn post __b __V, depname({outcome}) obs({estimates.nobs}) dof({estimates.df_tests})
ereturn display"""


def _generate_renaming(old_names: list[str], new_names: list[str]) -> Iterator[str]:
    if old_names != new_names:
        yield f"rename ({' '.join(old_names)}) ({' '.join(new_names)})"


def _format_matrix(rows: Iterable[Sequence[float]]) -> str:
    return "(" + " \\ ".join(", ".join(map(str, row)) for row in rows) + ")"
