"""A worker's two folders: the one that keeps its records, and a scratch one that lasts as long as it runs."""

import os
import shutil
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class RunPaths(NamedTuple):
    run_id: str
    trace: Path
    root: Path
    control: Path
    config: Path
    home: Path
    tmp: Path
    work: Path


def create_run(parent: Path) -> RunPaths:
    suffix = os.urandom(3).hex()
    run_id = f"w-{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{suffix}"
    trace = parent / "workers" / run_id
    trace.mkdir(parents=True)
    # Like Concorde, it prefers /tmp to TMPDIR, whose path may be too long for a socket.
    root = Path(tempfile.mkdtemp(prefix=f"concorde-{suffix}-", dir="/tmp" if os.access("/tmp", os.W_OK) else None))
    folders = [root / name for name in ("control", "config", "home", "tmp", "work")]
    for folder in folders:
        folder.mkdir()
    return RunPaths(run_id, trace, root, *folders)


def remove_runtime(paths: RunPaths) -> None:
    shutil.rmtree(paths.root, ignore_errors=True)
