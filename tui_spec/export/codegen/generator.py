"""The entry point of script generation."""

from dataclasses import dataclass
from pathlib import Path

from tui_spec.errors import InputError
from tui_spec.export.codegen.base.writer import ScriptWriter
from tui_spec.export.codegen.inspection.data_copy import build_data_copy
from tui_spec.export.codegen.inspection.input_file import inspect_original_file
from tui_spec.export.codegen.inspection.model import collect_facts, list_input_columns
from tui_spec.export.codegen.python.writer import PythonWriter
from tui_spec.export.codegen.r.writer import RWriter
from tui_spec.export.codegen.stata.writer import StataWriter
from tui_spec.model.engine import Engine
from tui_spec.model.spec.model_spec import ModelSpec

LANGUAGES: dict[str, type[ScriptWriter]] = {
    "python": PythonWriter,
    "r": RWriter,
    "stata": StataWriter,
}


class DataCopyRequiredError(InputError):
    """The script cannot read the original data file, and there is no path for a copy."""


@dataclass(frozen=True)
class GeneratedScript:
    """A script, with the path and content of its data copy unless it reads the original file."""

    text: str
    data_copy: tuple[Path, bytes] | None = None

    def get_files(self, path: Path) -> dict[Path, bytes]:
        """Return the content of each file to write if the script is saved as `path`."""
        copy_files = dict([self.data_copy]) if self.data_copy else {}
        return copy_files | {path: f"{self.text}\n".encode()}


def get_data_copy_path(script_path: Path) -> Path:
    """Return the path of the data copy that belongs to the script at `script_path`."""
    return script_path.with_name(f"{script_path.name}.csv")


def generate_script(
    engine: Engine, spec: ModelSpec, language: str, path: Path | None = None, disclosure: str = ""
) -> GeneratedScript:
    """Return a script in `language`, to be saved as `path`, that reproduces the fit of `spec`.

    Raise DataCopyRequiredError if the script needs a copy of the data and `path` is None, and
    InputError if `language` is unknown or the model has no script.
    """
    if language not in LANGUAGES:
        raise InputError(f"language must be one of {', '.join(LANGUAGES)}; got {language!r}.")
    writer_class, dataset = LANGUAGES[language], engine.dataset
    model, estimates = engine.get_ols_model(spec), engine.get_estimates(spec)
    if not len(model.solution.r_factor):
        raise InputError(f"Cannot generate a script: {spec.formula} estimates no coefficient.")
    column_names = list_input_columns(model)
    input_file = inspect_original_file(engine.executor, column_names, writer_class.readable_formats)
    if input_file is None:
        if path is None:
            raise DataCopyRequiredError(
                f"{writer_class.language} cannot read {dataset.name} exactly as tui-spec does, so "
                "the script requires a CSV copy of the model's columns. Write the script to an "
                "output file; the copy is written to the same directory."
            )
        input_file = build_data_copy(engine.executor, column_names, get_data_copy_path(path))
    facts = collect_facts(
        model, estimates, input_file, check_connectivity=writer_class.requires_connected_effects
    )
    data_copy = (input_file.path, input_file.copy_content) if input_file.copy_content else None
    return GeneratedScript(writer_class(facts).write_script(disclosure), data_copy)
