"""Binds the saved texts of a study to the current data."""

from collections.abc import Iterable
from functools import cache, cached_property

from msgspec import structs

from tui_spec.data.dataset import Dataset
from tui_spec.errors import InputError
from tui_spec.formula.binding import bind_factor, bind_outcome
from tui_spec.formula.expression import quote_name
from tui_spec.formula.grammar import parse_expression
from tui_spec.formula.restrictions import parse_restrictions
from tui_spec.formula.terms import Term, deduplicate_terms, parse_filter, parse_terms, parse_weights
from tui_spec.model.spec.covariance_spec import CovarianceSpec
from tui_spec.model.spec.model_spec import ModelSpec, SampleConstraint, TimeSpec, to_grouping_term
from tui_spec.study import schema
from tui_spec.study.checksums import DatasetChecksums
from tui_spec.study.history import HistoryEntry
from tui_spec.study.migrations.column_names import find_column_renames
from tui_spec.study.migrations.models import ModelMigrator


class StudyBinder:
    """Binds one file to one dataset. Results are cached, since a history repeats its terms."""

    def __init__(self, file: schema.StudyFile, dataset: Dataset) -> None:
        self.file, self.dataset = file, dataset
        self.checksums = DatasetChecksums(dataset)
        self.bind_term = cache(self._bind_term)
        self._bind_outcome = cache(lambda text: bind_outcome(parse_expression(text), dataset))
        self._bind_variable = cache(lambda text: bind_factor(parse_expression(text), dataset).inner)
        self._bind_filter = cache(lambda text: parse_filter(text, dataset) if text else None)
        self._bind_weights = cache(lambda text: parse_weights(text, dataset) if text else None)
        self._bind_restrictions = cache(lambda text: parse_restrictions(text, dataset))

    @property
    def is_same_file(self) -> bool:
        """Whether the dataset's source has the fingerprint that the study was saved with."""
        return self.file.data.fingerprint == self.checksums.fingerprint

    @cached_property
    def migrator(self) -> ModelMigrator:
        """The migrator for models of format version 1."""
        return ModelMigrator(self.dataset, self.column_renames)

    @cached_property
    def column_renames(self) -> dict[str, str]:
        """The current name of each column that has a different name in a version 1 study."""
        saved_data = self.file.data
        has_missing_names = not saved_data.columns.keys() <= self.dataset.columns.keys()
        if self.file.tui_spec_study == 1 and has_missing_names and self.is_same_file:
            return find_column_renames(saved_data, self.checksums)
        return {}

    @property
    def saved_checksums(self) -> dict[str, str]:
        """The saved checksum of each column that a model uses, by its current name."""
        checksums = self.file.data.columns
        return {self.column_renames.get(name, name): checksums[name] for name in checksums}

    def bind_model(self, saved: schema.SavedModel) -> ModelSpec:
        """Return the spec of `saved`, migrated if necessary, or raise InputError."""
        model = self.migrator.migrate_texts(saved) if saved.version == 1 else saved
        spec = ModelSpec(
            self._bind_outcome(model.outcome),
            deduplicate_terms(map(self.bind_term, model.terms)),
            model.intercept or bool(model.absorbed),
            self._bind_groupings(model.absorbed),
            where=self._bind_filter(model.where),
            excluded_rows=tuple(sorted({row_number - 1 for row_number in model.excluded})),
            sample_constraint=SampleConstraint(
                tuple(map(self._bind_variable, model.locked_to)),
                self._bind_groupings(model.locked_effects),
            ),
            weights=self._bind_weights(model.weights),
            time_spec=TimeSpec(
                self._bind_column_name(model.time), self._bind_column_name(model.panel), model.step
            ),
            restrictions=tuple(
                restriction
                for text in model.restrictions
                for restriction in self._bind_restrictions(text)
            ),
            covariance=CovarianceSpec(
                model.errors, self._bind_groupings(model.clusters), model.lags
            ),
        )
        if spec.excluded_rows:
            checksum = self._resolve_checksum(saved, spec)
            has_moved_rows = checksum and not self.checksums.has_same_row_prefix(spec, checksum)
            if has_moved_rows or spec.excluded_rows[-1] >= self.dataset.row_count:
                raise InputError("It excludes rows by number, and the rows have changed.")
        return self.migrator.migrate_spec(spec) if saved.version == 1 else spec

    def bind_entry(self, entry: schema.SavedEntry) -> HistoryEntry:
        """Return `entry` bound, and marked stale if its data has changed, or raise InputError."""
        spec, summary = self.bind_model(entry.model), entry.summary
        checksum = self._resolve_checksum(entry.model, spec)
        if checksum is None:  # the summary cannot be verified, so discard it
            return HistoryEntry(spec, entry.note)
        is_current = checksum == self.checksums.compute_model_checksum(spec)
        if summary and entry.model.version == 1:
            renames = find_term_renames(entry.model, spec)
            coefficients = {
                renames.get(name, name): values for name, values in summary.coefficients.items()
            }
            summary = structs.replace(summary, coefficients=coefficients)
            if is_current and self.migrator.is_summary_stale(spec, summary):
                checksum, is_current = structs.replace(checksum, stale=True), False
        return HistoryEntry(spec, entry.note, summary, None if is_current else checksum)

    def _bind_term(self, text: str) -> Term:
        # Not `parse_term`, which reads log(x) as a column if one has that name.
        terms = parse_terms(text, self.dataset)
        if len(terms) != 1:
            raise InputError(f"{text} is {len(terms)} terms; exactly one term is required.")
        return terms[0]

    def _bind_groupings(self, texts: Iterable[str]) -> tuple[Term, ...]:
        return deduplicate_terms(to_grouping_term(self.bind_term(text)) for text in texts)

    def _bind_column_name(self, name: str) -> str:
        if not name:
            return ""
        variable = self._bind_variable(quote_name(name))
        if variable.op != "name":
            raise InputError(f"There is no column named {name}.")
        return str(variable.value)

    def _resolve_checksum(
        self, model: schema.SavedModel, spec: ModelSpec
    ) -> schema.SavedChecksum | None:
        """Return the checksum of `model`, whose bound form is `spec`.

        If only the reader has changed since version 1, row numbers are still valid, so the result
        is the current checksum, marked stale.
        """
        saved = model.basis
        if not (
            saved
            and model.version == 1
            and saved.rows == self.file.data.rows == self.dataset.row_count
        ):
            return saved
        current = self.checksums.compute_model_checksum(spec)
        is_reader_change = saved != current and self.file.tui_spec_study == 1 and self.is_same_file
        return structs.replace(current, stale=True) if is_reader_change else saved


def find_term_renames(model: schema.SavedModel, spec: ModelSpec) -> dict[str, str]:
    """Return the name in `spec`, which is bound from `model`, of each of the saved terms."""
    return dict(zip(model.terms, map(str, spec.terms), strict=False))
