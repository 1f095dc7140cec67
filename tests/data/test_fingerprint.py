from tests.readers.support import SAMPLE_CSV, SAMPLE_FRAME
from tui_spec.data.fingerprint import compute_fingerprint
from tui_spec.readers.loading import load_dataset


def test_fingerprint_depends_only_on_content(tmp_path):
    for name, content in {
        "a": SAMPLE_CSV,
        "b": SAMPLE_CSV,
        "c": SAMPLE_CSV.replace(b"7", b"6"),
    }.items():
        (tmp_path / name).write_bytes(content)
    original, duplicate, modified = (
        compute_fingerprint(load_dataset(tmp_path / name)) for name in "abc"
    )
    assert original == duplicate != modified
    original, duplicate, modified = (
        compute_fingerprint(load_dataset(frame))
        for frame in (SAMPLE_FRAME, SAMPLE_FRAME.copy(), SAMPLE_FRAME.replace("b", "c"))
    )
    assert original == duplicate != modified
