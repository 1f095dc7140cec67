"""Reads tables from the explorer's screen, and other helpers of its tests."""

import pandas as pd

from tui_spec.data.catalog import load_catalog
from tui_spec.text.numbers import format_number

INITIAL_FORMULA = "log(wage) ~ educ"


def read_bundled_frame(name):
    return pd.read_csv(load_catalog()[name].path)


def get_table_cells(screen, label):
    """Return the cells after `label` in a table of the main panel."""
    return screen.find_line(f"│ {label}  ").split(f"│ {label}  ")[-1].rstrip("│ ").split()


def get_panel_cells(screen, label):
    """Return the cells after `label` in the panel to the right of the variable list."""
    return screen.find_line(f"││ {label} ").split("││")[1].removeprefix(f" {label}").split()


def has_estimates(screen, reference, **reference_names):
    """Return whether each term shows the estimate and standard error of the statsmodels fit."""
    return all(
        {format_number(reference.params[name]), format_number(reference.bse[name])}
        <= {*get_panel_cells(screen, term)}
        for term, name in reference_names.items()
    )


def get_main_text(screen):
    """Return the text of the main panel as one line."""
    lines = (line.rpartition("││")[2].replace("│", " ") for line in screen.lines)
    return " ".join(" ".join(lines).split())


def get_history_rows(screen):
    """Return each row of the History view as a list of words."""
    lines = [line.rpartition("││")[2].strip(" │") for line in screen.lines]
    start = next(index for index, line in enumerate(lines) if line.startswith("#"))
    return [line.split() for line in lines[start + 1 : lines.index("", start)]]


def mark_terms(screen, *names):
    for name in names:
        screen.select_variable(name).press("m")
    return screen


def wait_for_autosave(screen):
    """Wait for the autosave thread, and for the frame that shows its messages."""
    screen.context.persistence._autosave.submit_task(lambda: None).result()
    return screen.press()
