"""Help topics on the history."""

from tui_spec.presentation.history import CURRENT_MARKER, NOTE_MARKER, PINNED_MARKER, STALE_MARKER
from tui_spec.tui.core.page import HelpTopic

HISTORY_TOPICS = (
    HelpTopic(
        "The history of models",
        f"{CURRENT_MARKER} current  {PINNED_MARKER} pinned  {NOTE_MARKER} has a note  "
        f"{STALE_MARKER} from earlier data",
        "Every model whose results were shown is listed once. A line gives its formula, or how it "
        "differs from the line above. The coefficient is that of the variable of interest, or "
        "else of the current model's first regressor. It is blank if the model omits that "
        "variable or expands it into several dummy variables.",
        "Each model uses its own sample, so a coefficient can change because the sample did.",
    ),
    HelpTopic(
        "Sets of comparable models",
        "",
        "Models belong to one set if they have the same dependent variable, weights and "
        "observations. An information criterion compares models only within a set, and lower is "
        "better. Each set is ranked separately, and has a letter once there are two sets.",
        "Values from different sets are not comparable. To compare models with different samples, "
        "pin them: the regression table uses their common sample.",
    ),
    HelpTopic(
        "The number of models tried",
        "",
        "The header counts the models that you have tried, and every export states that count "
        "with any previews and searches. Undoing a change does not lower it. A guessed opening "
        "model counts only if you build on it, pin it or give it a note.",
        "After a specification search, p-values are too small. Disclosure does not correct them, "
        "but it lets a reader judge them.",
    ),
    HelpTopic(
        "Saving and resuming",
        "",
        "Your work is saved automatically, and you can resume it when you open the same data "
        "again. A study that you save under a name can be kept with the data or shared, and it "
        "changes only when you save it again.",
        "A study contains no observations, so it needs its data file in order to open.",
    ),
)
