from tui_spec.text.layout import GridColumn, render_grid
from tui_spec.text.spans import measure_line


def test_grid_keeps_its_last_column_when_all_are_droppable():
    columns = [GridColumn(name * 30, ["1"], drop_priority=1) for name in "ab"]
    assert [measure_line(line) <= 4 for line in render_grid(columns, 4)] == [True, True]
