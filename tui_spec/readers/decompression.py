"""Conversion of a pipe, a compressed file or a zip archive to a regular, uncompressed file."""

import sys
import zipfile
from collections.abc import Callable, Iterator
from compression import bz2, gzip, lzma, zstd
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from tui_spec.errors import InputError
from tui_spec.readers.context import ReadContext
from tui_spec.readers.file_formats import ZIP_SIGNATURE, has_signature, read_file_prefix
from tui_spec.readers.memory import format_byte_size, require_memory

MAX_NESTING_DEPTH = 3
# Real tables have compression ratios of 2 to 100; a higher one indicates a decompression bomb.
MAX_COMPRESSION_RATIO = 500
SIZE_CHECK_THRESHOLD_BYTES = 256 << 20  # smaller output is accepted at any ratio
_COPY_BLOCK_BYTES = 4 << 20
# The signature and the `open` function of each single-stream format.
_COMPRESSION_FORMATS: dict[str, tuple[bytes, Callable[[Path], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ\x00", lzma.open),
    "Zstandard": (rb"\x28\xb5\x2f\xfd", zstd.open),
}
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "content.xml"}


@contextmanager
def decompress_input(path: Path | None, context: ReadContext) -> Iterator[Path]:
    """Yield a regular file with the decompressed content of `path`, or of stdin if it is None.

    Raise InputError if the content is empty, too large or nested too deeply.
    """
    with ExitStack() as stack:

        def spool_stream(stream: IO[bytes], compressed_bytes: int | None = None) -> Path:
            directory = Path(stack.enter_context(TemporaryDirectory(prefix="tui-spec-")))
            _copy_stream(stream, directory / "data", compressed_bytes, context)
            return directory / "data"

        if path is None:
            path = spool_stream(sys.stdin.buffer)
        elif not path.is_file():
            path = spool_stream(stack.enter_context(path.open("rb")))
        compressed_bytes = path.stat().st_size
        for _ in range(MAX_NESTING_DEPTH + 1):
            stream = _open_compressed_stream(path, compressed_bytes, context, stack)
            if stream is None:
                break
            context.is_compressed = True
            context.notes.append(f"Unpacked from {context.format_name}.")
            path = spool_stream(stack.enter_context(stream), compressed_bytes)
        else:
            raise InputError(f"Archive nesting depth exceeds the maximum of {MAX_NESTING_DEPTH}.")
        yield path


def _open_compressed_stream(
    path: Path, compressed_bytes: int, context: ReadContext, stack: ExitStack
) -> IO[bytes] | None:
    """Return the decompressed stream of `path`, or None if it is uncompressed or a workbook."""
    prefix = read_file_prefix(path)
    for name, (signature, open_stream) in _COMPRESSION_FORMATS.items():
        if has_signature(prefix, signature):
            context.format_name = name
            return open_stream(path)
    if not has_signature(prefix, ZIP_SIGNATURE):
        return None
    context.format_name = "zip"
    archive = stack.enter_context(zipfile.ZipFile(path))
    total_bytes = sum(member.file_size for member in archive.infolist())
    _check_compression_ratio(compressed_bytes, total_bytes)
    if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
        return None
    return archive.open(_select_member(archive, context))


def _check_compression_ratio(compressed_bytes: int, decompressed_bytes: int) -> None:
    max_bytes = max(SIZE_CHECK_THRESHOLD_BYTES, MAX_COMPRESSION_RATIO * compressed_bytes)
    if decompressed_bytes > max_bytes:
        raise InputError(
            f"The decompressed size exceeds {format_byte_size(max_bytes)}, the limit for a file of "
            "this size. If that size is expected, decompress the file first."
        )


def _copy_stream(
    stream: IO[bytes], output_path: Path, compressed_bytes: int | None, context: ReadContext
) -> None:
    copied_bytes = 0
    stage = "Unpacking" if compressed_bytes else "Receiving"
    with output_path.open("wb") as file:
        while block := stream.read(_COPY_BLOCK_BYTES):
            copied_bytes += len(block)
            if compressed_bytes is not None:
                _check_compression_ratio(compressed_bytes, copied_bytes)
            if copied_bytes > SIZE_CHECK_THRESHOLD_BYTES:
                require_memory(copied_bytes)  # stops an unbounded pipe before it fills the disk
            file.write(block)
            context.report_progress(f"{stage} ({copied_bytes >> 20:,} MB)")


def _select_member(archive: zipfile.ZipFile, context: ReadContext) -> str:
    """Return the requested member, or else the largest, since the rest is usually documentation."""
    sizes = {
        member.filename: member.file_size
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    }
    if not sizes:
        raise InputError("The archive is empty.")
    if len(sizes) == 1:
        return next(iter(sizes))
    name = max(context.select_sheets(list(sizes)), key=sizes.__getitem__)
    if context.options.sheet is None:
        context.warnings.append(
            f"Read {name!r}, the archive's largest file; --sheet picks another."
        )
    context.resolved_values["sheet"] = name
    context.is_sheet_option_consumed = True
    return name
