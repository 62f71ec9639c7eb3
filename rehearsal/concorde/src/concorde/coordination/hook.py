"""`concorde task main-hook`: what a session in the primary worktree is told when it starts."""

from pathlib import Path

from ..kernel.git import worktree_of
from . import records


def main_hook() -> int:
    """It must never keep a session from starting, so it exits 0 whatever happens."""
    try:
        worktree = worktree_of(Path.cwd())
        is_primary = (worktree / ".git").is_dir()
        tasks = [task["id"] for task in records.current(worktree) if task["state"] != "closed"] if is_primary else []
    except Exception as error:
        print(f"Concorde could not list its tasks: {error}")
        return 0
    if tasks:
        print(f"These Concorde tasks have not ended: {', '.join(tasks)}.")
    return 0
