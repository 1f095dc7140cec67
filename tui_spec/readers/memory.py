"""Checks of the available memory before a read, and its release afterwards."""

import ctypes
import sys
from pathlib import Path

import pyarrow as pa
lazy import psutil

from tui_spec.errors import InputError

# Smaller allocations are not checked, because importing psutil would delay start-up.
MEMORY_CHECK_THRESHOLD_BYTES = 32 << 20
CGROUP_MEMBERSHIP_PATH = Path("/proc/self/cgroup")
CGROUP_DIRECTORY = Path("/sys/fs/cgroup")


def require_memory(required_bytes: float) -> None:
    """Raise InputError if `required_bytes` exceeds the available memory."""
    if required_bytes <= MEMORY_CHECK_THRESHOLD_BYTES:
        return
    if required_bytes > (available_bytes := get_available_memory()):
        raise InputError(
            f"The data is too large for memory: it requires about "
            f"{format_byte_size(required_bytes)}, and {format_byte_size(available_bytes)} is "
            "available. Save the required rows or columns as a smaller file."
        )


def get_available_memory() -> int:
    """Return the bytes that this process can allocate within the system, cgroup and rlimit."""
    limits = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        usage = process.memory_info()
        if (address_space_limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
            limits.append(address_space_limit - usage.vms)
        limits += [limit - usage.rss for limit in read_cgroup_limits()]
    return max(0, min(limits))


def read_cgroup_limits() -> list[int]:
    """Return the memory limits of this process's cgroup and its ancestors, as Slurm sets them."""
    limits = []
    for membership in _read_optional_file(CGROUP_MEMBERSHIP_PATH).splitlines():
        _, controllers, cgroup = membership.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        # cgroup v1 has one hierarchy per controller. The single v2 hierarchy lists no controller.
        mount_point = CGROUP_DIRECTORY / ("memory" if controllers else "")
        file_name = "memory.limit_in_bytes" if controllers else "memory.max"
        directory = Path(cgroup.lstrip("/"))
        for ancestor in (directory, *directory.parents):
            if (text := _read_optional_file(mount_point / ancestor / file_name)).isdecimal():
                limits.append(int(text))
    return limits


def release_memory() -> None:
    """Return the free pages that Arrow's and glibc's allocators retain to the operating system."""
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def format_byte_size(byte_count: float) -> str:
    """Return `byte_count` in MB or GB, as powers of 1,024."""
    if byte_count >= 2**30:
        return f"{byte_count / 2**30:,.1f} GB"
    return f"{byte_count / 2**20:,.0f} MB"


def _read_optional_file(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""
