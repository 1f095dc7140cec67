"""The settings menu, and the settings that also have a palette entry."""

from functools import partial
from typing import get_args

from tui_spec.errors import InputError
from tui_spec.model.spec.options import CriteriaConvention
from tui_spec.text.numbers import format_percent
from tui_spec.text.sentences import build_sentence
from tui_spec.tui.components.menu import Menu, MenuItem
from tui_spec.tui.components.prompt import Prompt
from tui_spec.tui.core.command import Command
from tui_spec.tui.core.theme import save_theme_name
from tui_spec.tui.core.view import ViewContext


def _toggle_theme(context: ViewContext) -> None:
    context.theme_name = "light" if context.theme_name == "dark" else "dark"
    save_theme_name(context.theme_name)


def _toggle_previews(context: ViewContext) -> None:
    context.controller.has_previews = not context.controller.has_previews
    if context.controller.has_previews:
        context.show_message(
            build_sentence(
                t"Previews are on, and exports disclose each one that is shown. "
                t"In a narrow window, press {'z':key} to see them."
            )
        )


def _prompt_for_level(context: ViewContext) -> None:
    def submit(text: str) -> None:
        try:
            level = float(text.removesuffix("%"))
        except ValueError:
            raise InputError(f"The level must be a number such as 95, not {text!r}.") from None
        context.controller.update_settings(level=level / 100 if level > 1 else level)

    hint = "Type a percentage such as 90, 95 or 99. At 95, tests use the 5% significance level."
    context.open_dialog(Prompt("Confidence level", "", submit, hint=hint))


def _cycle_criteria_convention(context: ViewContext) -> None:
    conventions = get_args(CriteriaConvention)
    index = conventions.index(context.controller.settings.criteria) + 1
    context.controller.update_settings(criteria=conventions[index % len(conventions)])


def _list_menu_items(context: ViewContext) -> list[MenuItem]:
    settings, build_toggle = context.controller.settings, partial(MenuItem, keeps_menu_open=True)
    level = format_percent(settings.level, 6)
    previews = "on" if context.controller.has_previews else "off"
    cycle_criteria = partial(_cycle_criteria_convention, context)
    return [
        MenuItem("confidence level", partial(_prompt_for_level, context), "l", level),
        build_toggle("AIC and BIC convention", cycle_criteria, "c", settings.criteria),
        build_toggle("theme", partial(_toggle_theme, context), "t", context.theme_name),
        build_toggle("previews", partial(_toggle_previews, context), "p", previews),
    ]


def _open_settings_menu(context: ViewContext) -> None:
    context.open_dialog(Menu("Settings", partial(_list_menu_items, context), width=50))


COMMANDS = (
    Command(
        "settings.open", ",", "settings",
        "Set the confidence level, the AIC and BIC convention, the theme and previews.",
        _open_settings_menu,
    ),
    Command(
        "settings.toggle_theme", "", "switch theme", "Switch between the dark and light themes.",
        _toggle_theme,
    ),
    Command(
        "settings.toggle_previews", "", "previews",
        "Show or hide what adding or removing each variable would do.", _toggle_previews,
    ),
)  # fmt: skip
