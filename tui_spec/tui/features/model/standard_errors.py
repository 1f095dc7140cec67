"""The menu of covariance types."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tui_spec.formula.expression import build_name
from tui_spec.formula.terms import Term, deduplicate_terms
from tui_spec.model.spec.covariance_spec import CovarianceSpec
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.components.prompt import Prompt
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.view import ViewContext
from tui_spec.tui.features.model.column_menu import open_column_menu
from tui_spec.tui.features.model.time_settings import require_time_column

# The label, key and detail of each covariance type that takes no argument.
_SIMPLE_TYPES = {
    "classical": ("conventional", "n", "assume homoskedastic, uncorrelated errors"),
    "hc1": ("robust (HC1)", "1", "heteroskedasticity-robust, as in Stata"),
    "hc0": ("robust (HC0)", "0", "heteroskedasticity-robust, White's original"),
    "hc2": ("robust (HC2)", "2", "heteroskedasticity-robust, adjusted for leverage"),
    "hc3": ("robust (HC3)", "3", "heteroskedasticity-robust, for small samples"),
}


def _open_covariance_menu(context: ViewContext) -> None:
    controller = context.controller

    def set_covariance(covariance: CovarianceSpec) -> None:
        controller.apply_spec(replace(controller.spec, covariance=covariance))

    def set_clusters(*names: str) -> None:
        clusters = deduplicate_terms(Term((build_name(name),)) for name in names)
        set_covariance(CovarianceSpec("cluster", clusters))

    def select_cluster(title: str, on_select: Callable[[str], object], used_name: str = "") -> None:
        spec = controller.spec
        effect_names = (term.columns[0] for term in spec.absorbed)
        names = [spec.time_spec.panel, *effect_names, spec.time_spec.time]
        open_column_menu(context, title, on_select, [name for name in names if name != used_name])

    def select_second_cluster(first_name: str) -> None:
        title = f"Cluster by {first_name} and"
        select_cluster(title, partial(set_clusters, first_name), first_name)

    def set_lag_count(text: str) -> None:
        set_covariance(CovarianceSpec.parse(f"hac:{text}", controller.dataset))

    def prompt_for_lag_count() -> None:
        hint = "Leave it empty for ⌊4 (T/100)^(2/9)⌋, for T periods."
        context.open_dialog(Prompt("Newey–West lags", "", set_lag_count, hint=hint))

    # Each item is under its covariance type and its number of cluster variables.
    items = {
        (kind, 0): MenuItem(label, partial(set_covariance, CovarianceSpec(kind)), key, detail)
        for kind, (label, key, detail) in _SIMPLE_TYPES.items()
    }
    one_way = partial(select_cluster, "Cluster by", set_clusters)
    two_way = partial(select_cluster, "Cluster first by", select_second_cluster)
    newey_west = partial(require_time_column, context, prompt_for_lag_count)
    items |= {
        ("cluster", 1): MenuItem("clustered", one_way, "c", "robust to correlation within groups"),
        ("cluster", 2): MenuItem("two-way clustered", two_way, "t", "clustered by two variables"),
        ("hac", 0): MenuItem("Newey–West (HAC)", newey_west, "w", "robust to serial correlation"),
    }
    current = controller.spec.covariance
    menu = Menu(
        "Standard errors",
        list(items.values()),
        cursor_index=list(items).index((current.kind, len(current.clusters))),
        width=76,
        shows_errors=True,
    )
    context.open_dialog(menu)


STANDARD_ERRORS_COMMAND = Command(
    "model.set_standard_errors", "e", "standard errors",
    "Choose conventional, heteroskedasticity-robust, clustered or Newey–West standard errors.",
    _open_covariance_menu,
    synonyms=(
        "se", "vce", "vcov", "vcovHC", "sandwich", "White", "Huber", "hc0", "hc1", "hc2", "hc3",
        "hac", "newey", "heteroscedasticity", "autocorrelation", "serial correlation",
    ),
)  # fmt: skip
