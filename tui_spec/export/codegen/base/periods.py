"""The section of a script that computes each row's series and period."""

from tui_spec.data.column import format_exact_number
from tui_spec.export.codegen.base.translator import ExpressionTranslator
from tui_spec.export.codegen.facts import PeriodFacts, TickFormula
from tui_spec.formula.expression import build_name
from tui_spec.model.design.date_codes import DateCode
from tui_spec.model.spec.model_spec import TimeSpec


def define_periods(
    translator: ExpressionTranslator, periods: PeriodFacts, time_spec: TimeSpec
) -> tuple[str, str]:
    """Append the definitions of the series and period columns, and return their identifiers."""
    frequency = periods.frequency
    translator.add_section(
        f"Periods, so that no gap in time is bridged. The step is {frequency.name}."
    )
    time = translator.translate_column(build_name(time_spec.time))
    series_keys = []
    if time_spec.panel:
        unit = build_name(time_spec.panel)
        series_keys.append(translator.resolve_variable(unit))
        if translator.has_missing_values(unit):  # A row without a panel unit has no period.
            masked_time = translator.apply_template("mask", time, translator.translate_column(unit))
            time = _define_column(translator, "time", masked_time)
    if frequency.date_code:
        time = _define_days(translator, time, frequency.date_code)
    ticks = _format_ticks(translator, time, periods.tick_formula)
    period = translator.define_variable("period", ticks)
    if frequency.tick_count > 1:  # Rows at different offsets in a period are separate series.
        ticks = translator.format_column(period)
        offset = translator.apply_template("remainder", ticks, frequency.tick_count)
        series_keys.append(translator.define_variable("phase", offset))
        quotient = translator.apply_template("floor", f"{ticks} / {frequency.tick_count}")
        translator.add_statement("replace", period, quotient)
    if series_keys:
        series = translator.define_groups("series", series_keys)
    else:
        series = translator.define_variable("series", "1")
    translator.add_statement("declare_time", series, period)
    return series, period


def _define_column(translator: ExpressionTranslator, name_hint: str, code: str) -> str:
    return translator.format_column(translator.define_variable(name_hint, code))


def _define_days(translator: ExpressionTranslator, time: str, date_code: DateCode) -> str:
    """Return code for days since 1970, from `time` values such as 200103 that encode dates."""
    apply_template = translator.apply_template
    scaled_time = apply_template("round", f"{time} * {date_code.scale}")
    digits = _define_column(translator, "spelled", scaled_time)
    year = apply_template("floor", f"{digits} / {date_code.year_multiplier}")
    remainder = apply_template("remainder", digits, date_code.year_multiplier)
    within_year = _define_column(translator, "in year", remainder)
    if date_code.period_months:
        month, day = f"({within_year} - 1) * {date_code.period_months} + 1", "1"
    else:
        month = apply_template("floor", f"{within_year} / 100")
        day = apply_template("remainder", within_year, 100)
    return _define_column(translator, "days", apply_template("days", year, month, day))


def _format_ticks(translator: ExpressionTranslator, time: str, formula: TickFormula) -> str:
    match formula.unit:
        case "month":
            time = translator.apply_template("month", time)
        case "week":
            time = translator.apply_template("floor", f"({time} + 3) / 7")
        case "day":
            time = translator.apply_template("floor", time)
    if formula.is_rank:
        return translator.format_rank(time) + "".join(
            f" + {tick_count} * ({time} >= {format_exact_number(start)})"
            for start, tick_count in formula.gaps
        )
    origin, tick_size = map(format_exact_number, (formula.origin, formula.tick_size))
    ticks = f"({time} - {origin}) / {tick_size}".replace("- -", "+ ")
    return translator.apply_template("round", ticks)
