"""Help topics on the variable list and the scatter plot."""

from tui_spec.text.sentences import build_sentence
from tui_spec.tui.core.page import HelpTopic

VARIABLE_LIST = HelpTopic(
    "Building a model in the variable list",
    "y dependent variable    ● in the model    ○ not in the model\n"
    "★ variable of interest    ▣ fixed effects",
    build_sentence(
        t"Move to a variable and press {'space':key} to add it to the regression or to remove it. "
        t"The model is estimated again at once, and the sentence under the coefficient table "
        t"interprets the variable at the cursor. Press {'2':key} to see why the other "
        t"coefficients changed, and {'u':key} to undo. The keys {'1':key} to {'5':key} open the "
        t"tabs, and {'ctrl+p':key} finds any command or statistic by name."
    ),
    "The table gives each coefficient with its standard error, t statistic, p-value and variance "
    "inflation factor (VIF). One, two and three stars mark significance at the 10%, 5% and 1% "
    "levels. ▲ and ▼ show how the last change moved a coefficient.",
)
PREVIEWS = HelpTopic(
    "Previews",
    "",
    build_sentence(
        t"Press {',':key} and then {'p':key} to show beside each variable what adding or removing "
        t"it would do. Under a causal purpose this is the change in the coefficient of interest, "
        t"and otherwise it is the change in BIC. Both use the common sample."
    ),
    "A preview is a look at another model, so previews are counted and disclosed in exports.",
)
SCATTER_PLOT = HelpTopic(
    "The scatter plot",
    "",
    "The plot shows the dependent variable against the variable at the cursor, in the estimation "
    "sample. The curve is the fitted value as that variable changes in every term that contains "
    "it, with the other regressors at their means. Dense regions are shaded. Under an interaction "
    "with a dummy or categorical variable, each of the six largest groups has its own marker, "
    "color and fitted line.",
    "The points are not adjusted for the other regressors, so they need not follow the curve.",
)
