"""Skips the tests that need R where it is not installed."""

import os
import shutil

import pytest


def skip_without_r(reason):
    """Skip the test, or fail it if `TUI_SPEC_REQUIRE_R` is set, as it is in CI."""
    if os.environ.get("TUI_SPEC_REQUIRE_R"):
        pytest.fail(reason)
    pytest.skip(reason)


def require_rscript():
    if not shutil.which("Rscript"):
        skip_without_r("Rscript is not on PATH")
