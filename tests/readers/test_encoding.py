import pytest

import tui_spec
from tests.readers.support import extract_values
from tui_spec.errors import InputError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_unicode_and_western_encodings_are_detected(load_content, encoding):
    text = "Größe (€),prix £\n" + "1,2\n3,4\n"
    assert extract_values(load_content(text.encode(encoding))) == {
        "Größe (€)": [1, 3],
        "prix £": [2, 4],
    }


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        *((header, "cp1252") for header in ("Größe;x", "año;niño", "âge;coût", "ação;m³", "µg;°C")),
        *((header, "cp1250") for header in ("útrata;příjem", "płaca;x", "šířka;délka", "čas;x")),
        ("доход;год", "cp1251"),
        ("收入;支出", "gb18030"),
        ("年齢;賃金", "cp932"),
        ("소득;지출", "cp949"),
        ("é;x", "utf-8"),
    ],
)
def test_encoding_is_detected_from_short_header(load_content, header, encoding):
    dataset = load_content(f"{header}\n{'1,25;23,5\n' * 200}".encode(encoding))
    assert list(dataset.columns) == header.split(";")
    assert ("Encoding", encoding) in dataset.read_report.build_display_rows()


def test_unknown_name_error_suggests_encoding_option(tmp_path):
    (path := tmp_path / "a.csv").write_bytes("yaş,x\n1,2\n3,5\n4,4\n".encode("cp1254"))
    with pytest.raises(InputError, match="--encoding"):
        tui_spec.fit(path, "yaş ~ x")
    assert tui_spec.fit(path, "yaş ~ x", read=tui_spec.ReadOptions(encoding="cp1254")).nobs == 3
