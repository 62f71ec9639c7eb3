"""The process of one round. It has a session of its own, and all of its group is killed when the round ends."""

import contextlib
import json
import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event
from typing import NamedTuple

from ..kernel.files import Json

POLL_SECONDS = 0.05


class Stopped(BaseException):
    """The worker's caller was cancelled."""


class LaunchError(Exception):
    pass


class Launch(NamedTuple):
    command: list[str]
    environment: dict[str, str]
    cwd: Path
    stdin: Path
    stderr: Path
    timeout: float


class Ended(NamedTuple):
    exit: int
    timed_out: bool
    # The JSON objects that it printed, one to a line.
    events: list[Json]
    stderr_tail: str


def run_process(launch: Launch, stop: Event, on_event: Callable[[Json], None]) -> Ended:
    with launch.stdin.open("rb") as stdin, launch.stderr.open("wb") as stderr:
        try:
            process = subprocess.Popen(
                launch.command,
                cwd=launch.cwd,
                env=launch.environment,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            raise LaunchError(str(error)) from error
    events: list[Json] = []
    with process:
        try:
            for event in _events(process, time.monotonic() + launch.timeout, stop):
                events.append(event)
                on_event(event)
            timed_out = process.poll() is None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    tail = launch.stderr.read_bytes()[-2000:].decode("utf-8", "replace").strip()
    return Ended(process.returncode, timed_out, events, tail)


def _events(process: "subprocess.Popen[bytes]", deadline: float, stop: Event) -> Iterator[Json]:
    """Goes on until the process has ended and its output is read, or until the deadline."""
    assert process.stdout
    pending = b""
    while time.monotonic() < deadline:
        if stop.is_set():
            raise Stopped
        has_ended = process.poll() is not None
        is_ready = select.select([process.stdout], [], [], 0 if has_ended else POLL_SECONDS)[0]
        if chunk := os.read(process.stdout.fileno(), 1 << 16) if is_ready else b"":
            *lines, pending = (pending + chunk).split(b"\n")
            yield from filter(None, map(_parsed, lines))
        elif has_ended:
            return
        elif is_ready:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(POLL_SECONDS)


def _parsed(line: bytes) -> Json | None:
    try:
        value = json.loads(line)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
