"""Help topics on exports."""

from tui_spec.tui.core.page import HelpTopic

EXPORTS = HelpTopic(
    "Exporting tables, code and reports",
    "",
    "Every export states how many models were tried, so that a reader can judge the p-values. Pin "
    "models to put them side by side. Set a variable of interest or mark controls to summarize "
    "the controls in one line. Copying uses the terminal's clipboard (OSC 52), so it works over "
    "SSH.",
    "Disclosing a search does not correct its p-values. Some terminals silently ignore OSC 52, "
    "and tmux needs set-clipboard on. The Stata code has not been tested in Stata.",
)
