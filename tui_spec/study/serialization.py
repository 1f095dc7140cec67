"""Serializes a Study to the content of its file."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from tui_spec.data.dataset import Dataset
from tui_spec.model.spec.model_spec import ModelSpec
from tui_spec.study import schema
from tui_spec.study.checksums import DatasetChecksums, collect_column_names
from tui_spec.study.history import HistoryEntry, UnresolvedEntry
from tui_spec.study.json_codec import encode_json_line, encode_study_file
from tui_spec.study.study import Study


class StudySerializer:
    """Caches the line of each history entry, so that a repeated save encodes only new entries."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.checksums = DatasetChecksums(dataset)
        self.saved_at = ""  # the timestamp in the most recent result of `serialize_study`
        self._used_column_names: set[str] = set()
        # Keyed by id(), since hashing a long history costs more than writing it. Each value holds
        # its entry so that the id is not reused.
        self._line_cache: dict[int, tuple[HistoryEntry | UnresolvedEntry, bytes]] = {}

    def serialize_study(self, study: Study, output_directory: Path | None = None) -> bytes:
        """Return the file content of `study`, with a data path relative to `output_directory`."""
        self.saved_at = datetime.now(UTC).isoformat(timespec="milliseconds")
        state, unresolved, settings = study.state, study.unresolved, study.state.settings
        self._line_cache = {
            id(entry): self._line_cache.get(id(entry))
            or (entry, encode_json_line(self._serialize_entry(entry)))
            for entry in study.list_entries()
        }
        current, *pins = map(self.serialize_model, (state.spec, *state.pins))
        file = schema.StudyFile(
            schema.VERSION,
            id=study.id,
            saved=self.saved_at,
            data=self._serialize_data(output_directory),
            current=current,
            continues=study.saved_at,
            guessed=study.is_initial_guess,
            settings=schema.SavedSettings(
                level=settings.level,
                criteria=settings.criteria,
                purpose=settings.purpose,
                focus=str(settings.focus or unresolved.focus),
                roles={str(term): role for term, role in settings.roles} | dict(unresolved.roles),
            ),
            candidates=(*_to_strings(state.candidates), *unresolved.candidates),
            pins=(*pins, *unresolved.pins),
            previews=study.preview_count,
            searches=tuple(study.searches),
        )
        return encode_study_file(file, [line for _, line in self._line_cache.values()])

    def _serialize_entry(self, entry: HistoryEntry | UnresolvedEntry) -> schema.SavedEntry:
        if isinstance(entry, UnresolvedEntry):
            return entry.saved_entry
        model = self.serialize_model(entry.spec, entry.stale_checksum)
        return schema.SavedEntry(model, entry.note, entry.summary)

    def serialize_model(
        self, spec: ModelSpec, stale_checksum: schema.SavedChecksum | None = None
    ) -> schema.SavedModel:
        """Return the saved form of `spec`, with `stale_checksum` or else the current checksum."""
        self._used_column_names |= collect_column_names(spec)
        return schema.SavedModel(
            outcome=str(spec.outcome),
            terms=_to_strings(spec.terms),
            intercept=spec.intercept,
            absorbed=_to_strings(spec.absorbed),
            where=str(spec.where or ""),
            excluded=tuple(int(row_index) + 1 for row_index in spec.excluded_rows),
            locked_to=_to_strings(spec.sample_constraint.required_expressions),
            locked_effects=_to_strings(spec.sample_constraint.fixed_effects),
            weights=str(spec.weights or ""),
            time=spec.time_spec.time,
            panel=spec.time_spec.panel,
            step=spec.time_spec.step,
            restrictions=_to_strings(spec.restrictions),
            errors=spec.covariance.kind,  # type: ignore[arg-type]
            clusters=_to_strings(spec.covariance.clusters),
            lags=spec.covariance.lags,
            basis=stale_checksum or self.checksums.compute_model_checksum(spec),
        )

    def _serialize_data(self, output_directory: Path | None) -> schema.SavedData:
        dataset = self.dataset
        absolute_path = "" if dataset.catalog_entry else dataset.location
        relative_path = ""
        if absolute_path and output_directory:
            with suppress(ValueError):  # the paths are on different Windows drives
                relative_path = Path(os.path.relpath(absolute_path, output_directory)).as_posix()
        options = asdict(dataset.read_report.options) if dataset.read_report else {}
        return schema.SavedData(
            name=dataset.name,
            rows=dataset.row_count,
            fingerprint=self.checksums.fingerprint,
            bundled=dataset.catalog_entry.name if dataset.catalog_entry else "",
            relative=relative_path,
            absolute=absolute_path,
            read={option: value for option, value in options.items() if value not in (None, ())},
            columns={
                name: self.checksums.get_column_checksum(name, dataset.row_count)
                for name in sorted(self._used_column_names)
            },
        )


def _to_strings(values: Iterable[object]) -> tuple[str, ...]:
    return tuple(map(str, values))
