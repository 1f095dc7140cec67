"""The first frame is painted before the numerical libraries are imported."""

import subprocess
import sys

import pytest

# The loader thread is disabled, so that only the UI thread's imports are counted.
SCRIPT = """
import asyncio, sys, threading
from tui_spec.tui.launch import make_app

async def paint_first_frame(app):
    app.view_context._load_features = threading.Event().wait
    async with app.run_test() as pilot:
        await pilot.pause(0.2)
        print("".join(strip.text for strip in app.screen._compositor.render_strips()))
        print(sorted({"numpy", "pandas", "scipy", "pyarrow"} & sys.modules.keys()))

asyncio.run(paint_first_frame(make_app(*sys.argv[1:])))
"""


@pytest.mark.parametrize(
    ("arguments", "expected_text"), [([], "open a dataset"), (["wage1"], "opening wage1")]
)
def test_first_frame_needs_no_numerical_library(arguments, expected_text):
    command = [sys.executable, "-X", "utf8", "-c", SCRIPT, *arguments]
    output = subprocess.check_output(command, text=True, encoding="utf-8")
    assert expected_text in output and output.endswith("[]\n")
