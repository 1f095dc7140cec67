"""The marker of a moderate or a high variance inflation factor."""

from tui_spec.analysis.collinearity import HIGH_VIF_THRESHOLD, MODERATE_VIF_THRESHOLD
from tui_spec.text.styles import Span


def get_vif_marker(vif: float) -> Span | None:
    """Return the character and the style that flag `vif`, or None if it is low."""
    if vif > HIGH_VIF_THRESHOLD:
        return "!", "bad"
    return ("+", "warn") if vif > MODERATE_VIF_THRESHOLD else None
