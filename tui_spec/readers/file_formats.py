"""The table of file formats, and their detection by content.

To add a format, write a module with a function `(path, context) -> RawTable`, and add one entry to
`FILE_FORMATS`. `feather.py` is the smallest example.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from tui_spec.errors import InputError
from tui_spec.readers.context import ReadContext
from tui_spec.readers.raw_table import RawTable

TableReader = Callable[[Path, ReadContext], RawTable]

ZIP_SIGNATURE = rb"PK(\x03\x04|\x05\x06)"
_PREFIX_BYTES = 1024


@dataclass(frozen=True)
class FileFormat:
    """A readable format."""

    name: str  # displayed in the read report
    signature: bytes  # a regular expression for the start of the file
    reader_path: str  # "module:function" in this package

    def import_reader(self) -> TableReader:
        """Return the reader. It is imported only now, since some libraries load slowly."""
        return resolve_name(f"{__package__}.{self.reader_path}")


# The first match wins.
FILE_FORMATS = (
    # A zip archive reaches this table only if it is an Office or OpenDocument container.
    FileFormat("workbook", rb"\xd0\xcf\x11\xe0|" + ZIP_SIGNATURE, "workbook:read_workbook"),
    FileFormat("Parquet", rb"PAR1\x15", "parquet:read_parquet"),
    FileFormat("Feather", rb"ARROW1\x00|FEA1\x00", "feather:read_feather"),
    FileFormat("Stata", rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01", "stata:read_stata"),
    FileFormat("SPSS", rb"\$FL[23]", "spss:read_spss"),
    FileFormat("SPSS portable", rb".{0,500}SPSSPORT", "spss:read_spss_portable"),
    FileFormat("SAS", rb"\x00{12}\xc2\xea\x81\x60", "sas:read_sas"),
    FileFormat("SAS transport", rb"HEADER RECORD\*{7}LIB", "sas:read_sas_transport"),
    FileFormat("R", rb"RD[AX][23]\n|X\n\x00\x00\x00|A\n[23]\n\d{6}\n", "r_data:read_r_data"),
    FileFormat("JSON", rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"', "json_records:read_json_records"),
)
DEFAULT_FORMAT = FileFormat("delimited text", b"", "delimited.reader:read_delimited_text")

# Error messages by signature, for files that would otherwise be parsed as delimited text.
_UNSUPPORTED_FORMATS = {
    rb"\x80[\x02-\x05]": (
        "The file is a Python pickle, which is not supported because it can execute code. "
        "Save the data as Parquet or CSV."
    ),
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)": (
        "The file is HTML or XML, not a table; a download may have failed. "
        "If a spreadsheet program opens it, save it as CSV."
    ),
    rb"version https://git-lfs": "The file is a Git LFS pointer, not the data. Run git lfs pull.",
    rb"%PDF-": "The file is a PDF document, not a table. Copy its table into a spreadsheet first.",
    rb".{257}ustar[\x00 ]": "The file is a tar archive. Extract it first.",
}


def detect_file_format(path: Path) -> FileFormat:
    """Return the format of `path`, a decompressed file. Raise InputError if it is unsupported."""
    prefix = read_file_prefix(path)
    for file_format in FILE_FORMATS:
        if has_signature(prefix, file_format.signature):
            return file_format
    for signature, message in _UNSUPPORTED_FORMATS.items():
        if has_signature(prefix, signature):
            raise InputError(message)
    return DEFAULT_FORMAT


def read_file_prefix(path: Path) -> bytes:
    """Return the first bytes of `path`. Raise InputError if the file is empty."""
    with path.open("rb") as file:
        prefix = file.read(_PREFIX_BYTES)
    if not prefix:
        raise InputError("The file is empty.")
    return prefix


def has_signature(prefix: bytes, signature: bytes) -> bool:
    """Return whether the regular expression `signature` matches the start of `prefix`."""
    return re.match(signature, prefix, re.DOTALL) is not None
