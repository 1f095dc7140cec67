"""The sections of a script, which every language shares: data, periods, sample and model."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Literal

from tui_spec.export.codegen.base.covariance import CovarianceCode, Snippet
from tui_spec.export.codegen.base.periods import define_periods
from tui_spec.export.codegen.base.translator import ExpressionTranslator
from tui_spec.export.codegen.base.variables import ModelVariables
from tui_spec.export.codegen.facts import InputFile, ScriptFacts
from tui_spec.presentation.document import DocumentTable
from tui_spec.presentation.fit import describe_omitted_column, format_sample_size
from tui_spec.presentation.model_spec import describe_spec_options
from tui_spec.presentation.plain_text import render_text
from tui_spec.text.numbers import format_number

# The language's standard least-squares routine, its fixed-effects package, or explicit matrix
# algebra where neither follows the conventions of tui-spec.
type EstimationMethod = Literal["standard", "fixed_effects", "matrix"]

_MAX_REFERENCE_ROWS = 40
_REFERENCE_DIGITS = 8


class ScriptWriter(ABC):
    """Writes one script from `facts`. A subclass generates the lines of each section."""

    language: ClassVar[str]
    suffix: ClassVar[str]
    readable_formats: ClassVar[tuple[str, ...]]
    translator_class: ClassVar[type[ExpressionTranslator]]
    covariance_codes: ClassVar[Mapping[str, CovarianceCode]]  # by covariance kind
    # Restrictions on the use of the fixed-effects package.
    requires_connected_effects: ClassVar[bool] = False
    max_cluster_dimensions: ClassVar[int] = 2

    def __init__(self, facts: ScriptFacts) -> None:
        self.facts = facts
        self.translator = self.translator_class(facts.expressions, facts.input_file)
        self.variables = ModelVariables(self.translator, facts)
        self.covariance_code = self.covariance_codes[facts.covariance.kind]
        self.method = self._select_method()

    @abstractmethod
    def generate_preamble(self) -> Iterator[str]:
        """Yield the imports and settings. Called last, when the used templates are known."""

    @abstractmethod
    def generate_input(self, input_file: InputFile) -> Iterator[str]:
        """Yield the lines that read the columns of `input_file` under their identifiers."""

    @abstractmethod
    def generate_sample(self, condition: str, required_variables: Sequence[str]) -> Iterator[str]:
        """Yield the lines that keep the rows that meet `condition`, if any, are not excluded,
        and have a positive weight and all of `required_variables`."""

    @abstractmethod
    def generate_singleton_removal(self, group_variables: Sequence[str]) -> Iterator[str]:
        """Yield a loop that drops the singleton groups of `group_variables` until none remains."""

    @abstractmethod
    def generate_standard_fit(self) -> Iterator[str]:
        """Yield the lines that fit the model with the standard routine and print the results."""

    @abstractmethod
    def generate_fixed_effects_fit(self) -> Iterator[str]:
        """Yield the lines that fit it with the fixed-effects package and print the results."""

    @abstractmethod
    def generate_matrix_fit(self) -> Iterator[str]:
        """Yield the lines that fit it by matrix algebra and print the results."""

    @property
    def requires_fixed_effects_package(self) -> bool:
        """Whether the script calls the fixed-effects package, to estimate or to demean."""
        return bool(self.facts.spec.absorbed) or self.method == "fixed_effects"

    def render_snippets(self, snippets: Sequence[Snippet] | None) -> Iterator[str]:
        """Yield the code of each of `snippets`."""
        for snippet in snippets or ():
            if isinstance(snippet, str):
                yield snippet
            else:
                yield snippet(self.variables, self.facts.covariance)

    def format_restriction_comment(self, product_operator: str) -> list[str]:
        """Return the comment that introduces restrictions, with the matrix `product_operator`."""
        return self.translator.format_comment(
            f"Under the restrictions Rb = r, b is origin + basis {product_operator} the free "
            "coefficients."
        )

    def write_script(self, disclosure: str = "") -> str:
        """Return the script, with `disclosure` in its header. Call this once for each writer."""
        facts, translator = self.facts, self.translator
        self._add_input_section()
        if facts.periods:
            identifiers = define_periods(translator, facts.periods, facts.spec.time_spec)
            self.variables.series, self.variables.period = identifiers
        self._add_sample_section()
        self._add_model_section()
        lines = [
            *self._format_header(disclosure),
            *self.generate_preamble(),
            *(f"\n{code}" for code in translator.list_helper_functions()),
            *translator.lines,
            "",
            *self._format_reference_results(),
        ]
        return "\n".join(lines)

    def _select_method(self) -> EstimationMethod:
        facts, spec = self.facts, self.facts.spec
        if facts.restrictions or facts.is_ill_conditioned:
            return "matrix"
        if spec.absorbed or len(spec.covariance.clusters) > 1:
            return "fixed_effects" if self._is_fixed_effects_package_valid() else "matrix"
        return "standard" if self._is_standard_routine_valid() else "matrix"

    def _is_fixed_effects_package_valid(self) -> bool:
        facts = self.facts
        return not (
            self.covariance_code.fixed_effects is None
            or len(facts.spec.covariance.clusters) > self.max_cluster_dimensions
            or facts.covariance.has_negative_eigenvalues
            or facts.has_small_pivot
            or facts.has_undetected_nesting
            or facts.has_disconnected_effects
        )

    def _is_standard_routine_valid(self) -> bool:
        code, covariance = self.covariance_code, self.facts.covariance
        return (
            code.standard is not None
            and (code.supports_weights or not self.facts.spec.weights)
            and (covariance.lag_count is None or covariance.is_gapless_series)
        )

    def _add_input_section(self) -> None:
        facts, translator, input_file = self.facts, self.translator, self.facts.input_file
        translator.add_section(
            f"The columns that the model uses, as tui-spec read them from {facts.dataset_name}."
            if input_file.copy_content
            else "The data."
        )
        translator.add_lines(self.generate_input(input_file))
        for column in input_file.columns.values():
            if column.kind == "date":
                translator.add_comment("Days since 1970.")
                translator.add_statement("parse_date", column.identifier)
            elif column.has_infinity:
                values = translator.format_column(column.identifier)
                finite_values = translator.apply_template("finite", values)
                translator.add_statement("replace", column.identifier, finite_values)

    def _add_sample_section(self) -> None:
        facts, spec, translator = self.facts, self.facts.spec, self.translator
        start_index = len(translator.lines)
        variables = dict.fromkeys(map(translator.resolve_variable, facts.required_expressions))
        condition = translator.translate_condition(spec.where) if spec.where else ""
        if len(translator.lines) > start_index:
            comment = translator.format_comment("Derived variables. An undefined value is missing.")
            translator.lines[start_index:start_index] = ["", *comment]
        translator.add_section(
            "The sample. It is locked to the observations that other models use."
            if spec.sample_constraint
            else "The sample."
        )
        translator.add_lines(self.generate_sample(condition, list(variables)))
        if facts.singleton_effects:
            groups = list(map(self.variables.resolve_group_variable, facts.singleton_effects))
            translator.add_comment("Drop singletons of the fixed effects, until none is left.")
            translator.add_lines(self.generate_singleton_removal(groups))
        translator.add_statement("assert_row_count", facts.estimates.nobs)

    def _add_model_section(self) -> None:
        estimates, translator = self.facts.estimates, self.translator
        omissions = [f"{describe_omitted_column(column)}." for column in estimates.omitted]
        translator.add_section("The model.", *omissions, *estimates.notes)
        if self.method == "matrix":
            translator.add_comment(
                "It is written out, since no standard routine has quite these rules."
            )
        if self.facts.covariance.lag_count is not None:
            translator.add_statement("sort", self.variables.series, self.variables.period)
        generators = {
            "standard": self.generate_standard_fit,
            "fixed_effects": self.generate_fixed_effects_fit,
            "matrix": self.generate_matrix_fit,
        }
        translator.add_lines(generators[self.method]())

    def _format_header(self, disclosure: str) -> list[str]:
        estimates = self.facts.estimates
        details = [
            estimates.data,
            format_sample_size(estimates),
            estimates.short_errors,
            *describe_spec_options(self.facts.spec, estimates.time_step),
        ]
        # The first two lines hold no user text, because Python reads an encoding from them.
        return self.translator.format_comment(
            f"Written by tui-spec for {self.language}.",
            "",
            estimates.formula,
            "; ".join(details),
            *([disclosure] if disclosure else []),
        )

    def _format_reference_results(self) -> list[str]:
        rows = [
            [
                coefficient.term,
                format_number(coefficient.estimate, _REFERENCE_DIGITS),
                format_number(coefficient.std_error, _REFERENCE_DIGITS),
            ]
            for coefficient in self.facts.estimates.coefficients[:_MAX_REFERENCE_ROWS]
        ]
        table = render_text([DocumentTable(["tui-spec gives", "estimate", "std_error"], rows)])
        return list(map(self.translator.format_comment_line, table.split("\n")))
