"""The journal and the gates, by which a test sees what was started and holds or fails it at a named point."""

import json
import os
import time
from pathlib import Path

from .errors import Refusal
from .files import write_text

POLL_SECONDS = 0.02


def journal(argv: list[str]) -> None:
    path = os.environ.get("STAND_IN_JOURNAL")
    if not path:
        return
    line = json.dumps({"argv": argv, "cwd": os.getcwd(), "pid": os.getpid()}) + "\n"
    # One unbuffered append, so the lines of concurrent commands never mix.
    with open(path, "ab", buffering=0) as file:
        file.write(line.encode())


def retry_delay(configured: float) -> float:
    """How long a worker waits before its first retry."""
    return float(os.environ.get("STAND_IN_RETRY_SECONDS") or configured)


def gate(point: str, words: tuple[str, ...] = ()) -> str | None:
    """Waits until the gate's file is gone, or holds one of `words`, which is then returned."""
    folder = os.environ.get("STAND_IN_GATES")
    if not folder:
        return None
    announced = False
    while True:
        try:
            content = Path(folder, point).read_text("utf-8", "replace").strip()
        except FileNotFoundError:
            return None
        if content in words:
            return content
        if content == "fail":
            raise Refusal("gate_failed", f"the gate {point} is set to fail", "environment")
        if not announced:
            write_text(Path(folder, f"{point}.reached"), str(os.getpid()))
            announced = True
        time.sleep(POLL_SECONDS)
