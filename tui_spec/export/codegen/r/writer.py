"""The sections of an R script."""

from collections.abc import Iterator, Sequence
from typing import override

from tui_spec.export.codegen.base.builder import format_sequence
from tui_spec.export.codegen.base.writer import ScriptWriter
from tui_spec.export.codegen.facts import InputFile, RestrictionFacts
from tui_spec.export.codegen.r.covariance import COVARIANCE_CODES
from tui_spec.export.codegen.r.translator import (
    RTranslator,
    format_r_string,
    format_string_vector,
    format_vector,
)


class RWriter(ScriptWriter):
    """Writes a script that estimates with lm and sandwich, fixest or matrix algebra."""

    language = "R"
    suffix = ".R"
    readable_formats = ("delimited text",)
    translator_class = RTranslator
    covariance_codes = COVARIANCE_CODES

    @override
    def generate_preamble(self) -> Iterator[str]:
        if self.requires_fixed_effects_package:
            yield "\nlibrary(fixest)"
        elif self.method == "standard" and self.covariance_code.package:
            yield f"\nlibrary({self.covariance_code.package})"

    @override
    def generate_input(self, input_file: InputFile) -> Iterator[str]:
        has_byte_order_mark = input_file.has_byte_order_mark
        arguments = [
            "path",
            "check.names = FALSE",
            'colClasses = "character"',
            f"na.strings = {format_string_vector(input_file.missing_markers)}",
            'fileEncoding = "UTF-8-BOM"' if has_byte_order_mark else 'encoding = "UTF-8"',
        ]
        if input_file.separator != ",":
            arguments.append(f"sep = {format_r_string(input_file.separator)}")
        yield f"path <- {format_r_string(str(input_file.path))}"
        yield format_sequence(arguments, "data <- read.csv(", ")")
        yield f"data <- data[{format_string_vector(input_file.headings)}]"
        if input_file.headings != input_file.identifiers:
            yield f"names(data) <- {format_string_vector(input_file.identifiers)}"
        converter = "as.numeric"
        if input_file.decimal_mark == ",":
            converter = 'function(x) as.numeric(sub(",", ".", x))'
        if input_file.numeric_identifiers == input_file.identifiers:
            yield f"data[] <- lapply(data, {converter})"
        elif input_file.numeric_identifiers:
            yield f"numbers <- {format_string_vector(input_file.numeric_identifiers)}"
            yield f"data[numbers] <- lapply(data[numbers], {converter})"

    @override
    def generate_sample(self, condition: str, required_variables: Sequence[str]) -> Iterator[str]:
        yield f"keep <- complete.cases(data[{format_string_vector(required_variables)}])"
        if condition:
            yield f"keep <- keep & ({condition})"
        if weights := self.variables.weights:
            yield f"keep <- keep & data${weights} > 0"
        if excluded_rows := self.facts.excluded_rows:
            yield f"keep[{format_vector(index + 1 for index in excluded_rows)}] <- FALSE"
        yield "data <- data[which(keep), , drop = FALSE]"

    @override
    def generate_singleton_removal(self, group_variables: Sequence[str]) -> Iterator[str]:
        groups = format_string_vector(group_variables)
        yield f"""\
repeat {{
  alone <- Reduce(`|`, lapply(data[{groups}], function(x) !x %in% x[duplicated(x)]))
  if (!any(alone)) break
  data <- data[!alone, ]
}}"""

    @override
    def generate_standard_fit(self) -> Iterator[str]:
        arguments = [self.variables.format_formula(), "data"]
        if self.variables.weights:
            arguments.append(f"weights = {self.variables.weights}")
        yield format_sequence(arguments, "fit <- lm(", ")")
        yield "b <- coef(fit)"
        yield from self.render_snippets(self.covariance_code.standard)
        yield f"df <- {self.facts.estimates.df_tests}"
        yield from self._generate_results()

    @override
    def generate_fixed_effects_fit(self) -> Iterator[str]:
        variables = self.variables
        arguments = [variables.format_formula(include_fixed_effects=True), "data"]
        arguments += self.render_snippets(self.covariance_code.fixed_effects)
        if variables.weights:
            arguments.append(f"weights = ~{variables.weights}")
        if len(variables.fixed_effects) > 1:
            arguments += ["fixef.tol = 1e-11", "fixef.iter = 1e6"]
        yield format_sequence(arguments, "fit <- feols(", ")")
        yield "b <- coef(fit)\nV <- vcov(fit)"
        yield f"df <- {self.facts.estimates.df_tests}"
        yield from self._generate_results()

    @override
    def generate_matrix_fit(self) -> Iterator[str]:
        restrictions = self.facts.restrictions
        yield from self._generate_design()
        if restrictions:
            yield from self._generate_restrictions(restrictions)
        basis, origin = ("basis %*% ", "origin + ") if restrictions else ("", "")
        yield f"""\
factored <- qr(X, tol = 0)
Q <- qr.Q(factored)
bread <- {basis}backsolve(qr.R(factored), diag(ncol(X)))
b <- {origin}drop(bread %*% crossprod(Q, y))
e <- qr.resid(factored, y)
n <- nrow(data)
df <- {self.facts.estimates.df_tests}"""
        if self.covariance_code.requires_leverage:
            yield from self._generate_leverage()
        yield from self.render_snippets(self.covariance_code.meat)
        yield "V <- bread %*% meat %*% t(bread)"
        if self.facts.covariance.has_negative_eigenvalues:
            yield "parts <- eigen(V, symmetric = TRUE)"
            yield "V <- with(parts, vectors %*% (pmax(values, 0) * t(vectors)))"
        yield "names(b) <- terms"
        yield from self._generate_results()

    def _generate_design(self) -> Iterator[str]:
        variables = self.variables
        yield f"terms <- {format_string_vector(variables.design_columns)}"
        yield f'columns <- as.matrix(data[c("{variables.outcome}", terms)])'
        if variables.fixed_effects:
            effects = f"data[{format_string_vector(variables.fixed_effects)}]"
            weights = f", weights = data${variables.weights}" if variables.weights else ""
            yield f"columns <- demean(columns, {effects}{weights}, tol = 1e-11, iter = 1e6)"
        if variables.weights:
            yield f"columns <- columns * sqrt(data${variables.weights})"
        yield "y <- columns[, 1]\nX <- columns[, -1, drop = FALSE]"

    def _generate_restrictions(self, restrictions: RestrictionFacts) -> Iterator[str]:
        yield from self.format_restriction_comment("%*%")
        yield format_sequence(map(format_vector, restrictions.matrix.tolist()), "R <- rbind(", ")")
        yield f"""\
r <- {format_vector(restrictions.values.tolist())}
solved <- {format_vector(index + 1 for index in restrictions.solved_indices)}
origin <- replace(numeric(length(terms)), solved, solve(R[, solved], r))
basis <- diag(length(terms))[, -solved, drop = FALSE]
basis[solved, ] <- -solve(R[, solved], R[, -solved, drop = FALSE])
y <- y - drop(X %*% origin)
X <- X %*% basis"""

    def _generate_leverage(self) -> Iterator[str]:
        weights = self.variables.weights
        yield "leverage <- rowSums(Q^2)"
        for effect in self.variables.fixed_effects:
            yield f"w <- data${weights}" if weights else "w <- rep(1, n)"
            yield f"leverage <- leverage + w / ave(w, data${effect}, FUN = sum)"

    def _generate_results(self) -> Iterator[str]:
        yield "se <- sqrt(diag(V))"
        if self.facts.restrictions:
            yield "se[se == 0] <- NA"
        yield "p <- 2 * pt(-abs(b / se), df)"
        yield "results <- data.frame(estimate = b, std_error = se, p_value = p)"
        yield "print(results, digits = 8)"
