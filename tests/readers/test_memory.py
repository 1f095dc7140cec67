import pytest

from tui_spec.readers import memory


@pytest.mark.parametrize(
    ("membership", "limit_files"),
    [
        (
            "0::/slurm/job_7/step_0",
            {"slurm/job_7/step_0/memory.max": "max", "slurm/job_7/memory.max": "4096"},
        ),
        ("3:cpu:/\n2:memory:/slurm/job_7", {"memory/slurm/job_7/memory.limit_in_bytes": "4096"}),
        ("0::/", {"memory.max": "4096"}),
    ],
)
def test_memory_limit_is_read_from_cgroup_or_ancestor(
    tmp_path, monkeypatch, membership, limit_files
):
    files = {f"sys/fs/cgroup/{name}": text for name, text in limit_files.items()}
    for name, text in (files | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(memory, "CGROUP_MEMBERSHIP_PATH", tmp_path / "proc/self/cgroup")
    monkeypatch.setattr(memory, "CGROUP_DIRECTORY", tmp_path / "sys/fs/cgroup")
    assert memory.read_cgroup_limits() == [4096]
