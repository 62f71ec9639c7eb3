"""What a worker changed in the worktree, and whether its grant allowed that."""

from pathlib import Path

from ..kernel.files import Json
from ..kernel.git import git

Snapshot = dict[str, tuple[int, int] | None]


def snapshot(worktree: Path) -> Snapshot:
    """The time and size of each file that differs from Git's index."""
    listed = git(worktree, "ls-files", "-z", "--modified", "--others", "--exclude-standard").split("\0")
    return {path: _stamp(worktree / path) for path in listed if path}


def audit(worktree: Path, before: Snapshot, writable: list[str]) -> Json:
    changed = sorted({path for path, _ in before.items() ^ snapshot(worktree).items()})
    folders = tuple(path for path in writable if path.endswith("/"))
    violations = [path for path in changed if path not in writable and not path.startswith(folders)]
    return {"verdict": "violation" if violations else "clean", "changed": changed, "violations": violations}


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.lstat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
