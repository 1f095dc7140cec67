"""Help topics on the data browser."""

from tui_spec.tui.core.page import HelpTopic

DATA_BROWSER = HelpTopic(
    "The data browser and summary statistics",
    "",
    "Rows are numbered from 1, in the order of the file. Observations outside the estimation "
    "sample are dimmed and marked –, and those that you excluded are marked ×. A missing value is "
    "shown as a dot. The summary statistics describe the column at the cursor, over the "
    "observations that pass the filter and are not excluded.",
)
