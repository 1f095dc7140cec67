"""Reading of a text file as UTF-8 blocks that end at row boundaries."""

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from tui_spec.errors import InputError
from tui_spec.readers.encoding import detect_encoding

MAX_LINE_BYTES = 32 << 20
_MAX_QUOTED_BYTES = 1 << 20  # a quote that stays open for longer is a literal character
_ENCODING_SAMPLE_BYTES = 4 << 20
_NEWLINE_SAMPLE_BYTES = 1 << 20
_TRANSCODING_CHUNK_CHARACTERS = 1 << 20


class TextStream:
    """A seekable UTF-8 file, positioned after its byte order mark."""

    def __init__(self, file: IO[bytes], source_encoding: str) -> None:
        self.source_encoding = source_encoding
        self.byte_count = file.seek(0, os.SEEK_END)
        self._file = file
        file.seek(0)
        if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            file.seek(0)

    @property
    def fraction_read(self) -> float:
        """The position as a fraction of `byte_count`."""
        return self._file.tell() / max(1, self.byte_count)

    @property
    def is_at_end(self) -> bool:
        """Whether every byte has been read."""
        return self._file.tell() >= self.byte_count

    def read_block(self, min_bytes: int) -> bytes:
        """Return the next `min_bytes` bytes and the rest of their last row; b"" at the end.

        Raise InputError if that row has a line longer than MAX_LINE_BYTES.
        """
        start = self._file.tell()
        end = self._file.seek(min(start + min_bytes, self.byte_count)) + len(self._read_line())
        self._file.seek(start)
        chunks = [self._file.read(end - start)]
        quote_count, extra_bytes = _count_quotes(chunks[0]), 0
        while quote_count % 2 and extra_bytes < _MAX_QUOTED_BYTES and (line := self._read_line()):
            chunks.append(line)
            quote_count += _count_quotes(line)
            extra_bytes += len(line)
        return b"".join(chunks)

    def decode_block(self, block: bytes, first_line: int) -> str:
        """Return `block` as text. Raise InputError with the line number if it is not valid."""
        try:
            return block.decode()
        except UnicodeDecodeError as error:
            line_number = first_line + block.count(b"\n", 0, error.start)
            raise InputError(
                f"Line {line_number} is not {self.source_encoding} text. "
                "Specify --encoding, such as cp1252."
            ) from None

    def _read_line(self) -> bytes:
        line = self._file.readline(MAX_LINE_BYTES)
        if len(line) == MAX_LINE_BYTES:
            raise InputError(f"A line exceeds the maximum length of {MAX_LINE_BYTES >> 20} MB.")
        return line


@contextmanager
def open_text_stream(
    path: Path, encoding: str | None, has_literal_quotes: bool
) -> Iterator[TextStream]:
    """Yield `path` as a stream, through a transcoded temporary copy if that is required.

    An `encoding` of None is detected. Raise InputError if the file is then binary.
    """
    with path.open("rb") as file:
        sample = file.read(_ENCODING_SAMPLE_BYTES)
        encoding, sample = encoding or detect_encoding(sample), sample[:_NEWLINE_SAMPLE_BYTES]
        is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
        has_bare_cr = sample.count(b"\r") > sample.count(b"\r\n") + sample.endswith(b"\r")
        if is_utf8 and not has_bare_cr and not has_literal_quotes:
            yield TextStream(file, encoding)
            return
    # Undecodable bytes are preserved, so that `decode_block` can report their line number.
    with (
        path.open(encoding=encoding, errors="surrogateescape", newline="") as source,
        TemporaryFile() as transcoded_file,
    ):
        while chunk := source.read(_TRANSCODING_CHUNK_CHARACTERS):
            while chunk.endswith("\r") and (next_character := source.read(1)):
                chunk += next_character
            # Python's csv module writes \r\r\n on Windows unless the file has newline="".
            chunk = chunk.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
            if has_literal_quotes:  # neither parser treats a typographic quote as special
                chunk = chunk.replace('"', "”")
            transcoded_file.write(chunk.encode(errors="surrogateescape"))
        yield TextStream(transcoded_file, encoding)


def find_row_boundary(block: bytes, min_offset: int) -> int:
    """Return the first row boundary in `block` at or after `min_offset`, or else its length."""
    if min_offset <= 0:
        return 0
    line_end = block.find(b"\n", min_offset - 1) + 1 or len(block)
    quote_count = block.count(b'"', 0, line_end) if b'"' in block else 0
    row_end = line_end
    while quote_count % 2 and row_end < len(block) and row_end - line_end < _MAX_QUOTED_BYTES:
        start, row_end = row_end, block.find(b"\n", row_end) + 1 or len(block)
        quote_count += block.count(b'"', start, row_end)
    return line_end if quote_count % 2 else row_end  # an unclosed quote is a literal character


def count_lines(block: bytes) -> int:
    """Return the number of line feeds in `block`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def _count_quotes(block: bytes) -> int:
    return block.count(b'"') if b'"' in block else 0  # the search is much faster than the count
