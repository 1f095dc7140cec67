import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

import tui_spec
from tui_spec.data.read_options import ReadOptions
from tui_spec.errors import InputError
from tui_spec.readers.loading import load_dataset

LONG_IDS = [123456789012345601, 123456789012345602, 123456789012345603]


def make_coded_frame(codes, repeat_count=4):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(len(codes) * repeat_count, 2)), columns=["y", "x"])
    return frame.assign(code=np.repeat(np.array(codes, dtype=object), repeat_count))


@pytest.mark.parametrize(
    "codes", [["1.1", "1.2", "1.10"], ["7", "007", "8"], ["250.1", "250.10", "250.01"]]
)
def test_numerically_equal_codes_stay_distinct(tmp_path, codes):
    frame = make_coded_frame(codes)
    frame.to_csv(csv_path := tmp_path / "a.csv", index=False)
    for formula, options in [
        ("y ~ x | code", {}),
        ("y ~ C(code)", {}),
        ("y ~ x", {"se": "cluster:code"}),
        ("y ~ x", {"where": f"code == {codes[0]}"}),
    ]:
        with pytest.raises(InputError, match="--text-columns code"):
            tui_spec.fit(csv_path, formula, **options)
    assert tui_spec.fit(csv_path, "y ~ code").nobs == 12  # valid as a quantity
    frame.to_parquet(parquet_path := tmp_path / "a.parquet")
    frame.to_stata(stata_path := tmp_path / "a.dta")
    text_options = {"read": ReadOptions(text_columns="CODE")}
    for data, options in [
        (csv_path, text_options),
        (parquet_path, {}),
        (stata_path, {}),
        (frame, {}),
    ]:
        assert tui_spec.fit(data, "y ~ x | code", **options).absorbed[0].levels == 3
        for code in codes:
            rows = tui_spec.residuals(data, "y ~ x", where=f"code == {code}", **options).row - 1
            assert set(frame.code[rows]) == {code}


def test_merged_codes_are_detected_after_file_head(tmp_path, small_blocks):
    codes = [f"{village}.{household}" for village in range(1, 40) for household in range(1, 4)]
    codes.insert(80, "20.10")
    make_coded_frame(codes).to_csv(path := tmp_path / "a.csv", index=False)
    assert load_dataset(path).columns["code"].merged_values == {20.1}


def test_prediction_rows_keep_their_codes(tmp_path):
    frame = make_coded_frame(["1.1", "1.2", "1.10"])
    (path := tmp_path / "new.csv").write_text("Code\n1.10\n1.2\n")
    predictions = tui_spec.predict(frame, "y ~ code", new=path).predictions
    expected = frame.groupby("code").y.mean()[["1.10", "1.2"]]
    assert [row.fit for row in predictions] == pytest.approx(expected.tolist())


def write_json(table, path):
    records = [{**record, "about": {"note": "a"}} for record in table.to_pylist()]
    path.write_text("\n".join(map(json.dumps, records)))


@pytest.mark.parametrize(
    ("write_table", "id_type"),
    [
        (pyarrow.parquet.write_table, pa.int64()),
        (pyarrow.parquet.write_table, pa.uint64()),
        (pyarrow.parquet.write_table, pa.decimal128(20, 0)),
        (pyarrow.feather.write_feather, pa.int64()),
        (write_json, pa.int64()),
    ],
)
@pytest.mark.parametrize("text_columns", [(), ("code",)])
def test_long_identifiers_with_null_stay_exact(tmp_path, write_table, id_type, text_columns):
    frame = make_coded_frame(LONG_IDS)
    codes = pa.array([None, *frame.code[1:]], pa.int64()).cast(id_type)
    write_table(pa.table({"y": frame.y, "x": frame.x, "code": codes}), path := tmp_path / "data")
    options = ReadOptions(text_columns=text_columns)
    assert tui_spec.fit(path, "y ~ x | code", read=options).absorbed[0].levels == 3
    assert tui_spec.fit(path, "y ~ x", where=f"code == {LONG_IDS[1]}", read=options).nobs == 4
    (prediction,) = tui_spec.predict(
        path, "y ~ code", {"code": LONG_IDS[2]}, read=options
    ).predictions
    assert prediction.fit == pytest.approx(frame.y[8:].mean())


@pytest.mark.parametrize("text_columns", [(), ("code",)])
def test_identifiers_rounded_in_file_raise_input_error(tmp_path, text_columns):
    frame = make_coded_frame(LONG_IDS)
    rounded_text = frame.assign(code=[f"1.2345{index // 4}E+17" for index in range(12)])
    rounded_text.to_csv(csv_path := tmp_path / "a.csv", index=False)
    frame.astype({"code": float}).to_excel(workbook_path := tmp_path / "a.xlsx", index=False)
    float32_frame = frame.assign(code=np.float32(20_000_001 + frame.index // 4))
    for data in (frame.astype({"code": float}), float32_frame, csv_path, workbook_path):
        with pytest.raises(InputError, match="too long"):
            tui_spec.fit(data, "y ~ x | code", read=ReadOptions(text_columns=text_columns))


def test_filter_on_absent_code_does_not_match_numerically_equal_code():
    frame, options = make_coded_frame(["1.1", "1.2", "7"]), ReadOptions(text_columns="code")
    for code in ("1.10", "007"):
        with pytest.raises(InputError, match=f"no category '{code}'"):
            tui_spec.fit(frame, "y ~ x", where=f"code == {code}", read=options)
