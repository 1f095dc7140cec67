"""Opening data from the picker."""

from tests.tui.app_driver import run_explorer


def test_picker_browses_lists_recent_file_and_switches_dataset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "survey").mkdir()
    (tmp_path / "survey" / "mine.csv").write_text("y,x\n1,2\n3,1\n2,5\n7,4\n")
    (tmp_path / "food").write_text("not,this\n1,2\n")
    with run_explorer() as screen:
        screen.press("b", ["surv"], "enter", ["mine"], "enter")
        assert screen.find_line("mine.csv · OLS · N = 4")
        assert "recent" in screen.press("o").find_line("│ mine.csv")
        assert screen.press("down", "enter").find_line("N = 235")


def test_failed_load_keeps_open_study(tmp_path):
    (tmp_path / "empty.csv").touch()
    with run_explorer("wage1") as screen:
        screen.toggle_terms("female").press("o", "b", [str(tmp_path / "empty.csv")], "enter")
        assert "is empty" in " ".join(screen.text.split())
        assert screen.press("escape", "escape").find_line("● female")
