"""What the two backends have in common."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple, Protocol

from ..kernel.files import Json
from .process import Ended
from .request import WorkerRequest
from .runs import RunPaths

PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")


class RoundOutcome(NamedTuple):
    """What the agent's program said of its round."""

    result: Json | None
    usage: Json
    # The round's `agent` field.
    agent: Json
    failure: Json | None = None
    # The provider's message, if the failure may pass.
    transient: str | None = None


class Backend(Protocol):
    failure_code: str

    def tools(self, request: WorkerRequest) -> list[str]: ...

    def prepare(self, request: WorkerRequest, paths: RunPaths, schema: Json) -> Path:
        """Fills the scratch folder, and returns the file that configures the agent."""

    def environment(self, paths: RunPaths) -> dict[str, str]: ...

    def command(self, request: WorkerRequest, paths: RunPaths, schema: Json, session: str | None) -> list[str]: ...

    def session(self, event: Json) -> str | None: ...

    def tool_calls(self, event: Json) -> list[tuple[str, Json]]: ...

    def conclude(self, ended: Ended) -> RoundOutcome: ...

    def transcript(self, paths: RunPaths, session: str) -> Path | None: ...


def base_environment(paths: RunPaths, keys: list[str]) -> dict[str, str]:
    """Of the caller's variables a worker gets only these, the named keys and the proxy."""
    proxy = [*PROXIES, "NO_PROXY", "no_proxy"] if any(map(os.environ.get, PROXIES)) else []
    return {
        "PATH": os.environ.get("PATH", "/usr/bin:/bin"),
        "LANG": os.environ.get("LANG", "C.UTF-8"),
        "HOME": str(paths.home),
        "TMPDIR": str(paths.tmp),
        **{name: os.environ[name] for name in (*keys, *proxy) if os.environ.get(name)},
    }


def copy_private(source: Path, target: Path) -> None:
    if source.is_file():
        shutil.copyfile(source, target)
        target.chmod(0o600)
