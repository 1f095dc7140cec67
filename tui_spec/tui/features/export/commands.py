"""The command that opens the export dialog, whose module is imported on first use."""

from tui_spec.tui.core.command import Command
lazy from tui_spec.tui.features.export.dialog import ExportDialog

EXPORT_COMMAND = Command(
    "export.open", "x", "export",
    "Save or copy the regression table, residuals, code in Python, R or Stata, or a report.",
    lambda context: context.open_dialog(ExportDialog(context)),
    synonyms=(
        "latex", "word", "excel", "csv", "html", "markdown", "esttab", "outreg2", "stargazer",
        "modelsummary", "do-file", "script", "fitted values", "clipboard",
    ),
)  # fmt: skip
