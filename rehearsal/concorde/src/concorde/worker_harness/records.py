"""A worker's `status.json`, and the `trace.json` of the worker and of each of its rounds."""

import os
from pathlib import Path

from ..kernel.files import Json, digest, now, write_json

USAGE = ("tokens_in", "tokens_out", "tokens_cache_read", "tokens_cache_write", "cost_usd", "turns", "duration_seconds")
CONTENT_VERSION = 5


class Progress:
    def __init__(self, folder: Path, **identity: object) -> None:
        self.path = folder / "status.json"
        self.state: Json = {**identity, "host_pid": os.getpid(), "started_at": now(precise=True)}
        self.report(phase="preparing", round=0, last_action=None, status=None)

    def report(self, **changes: object) -> None:
        self.state.update(changes, updated_at=now(precise=True))
        write_json(self.path, self.state)

    def action(self, tool: str, arguments: Json) -> None:
        target = str(arguments.get("file_path") or arguments.get("path") or "")
        self.report(last_action={"tool": tool, "target": target[:200], "at": now(precise=True)})


class Node:
    """It is written when it begins and when it ends, so only an ended round has its usage."""

    def __init__(self, folder: Path, kind: str, metadata: Json, data: Json, artifacts: dict[str, str]) -> None:
        self.folder = folder
        self.artifacts = artifacts
        self.data = data
        self.usage: Json = dict.fromkeys(USAGE)
        self.metadata = {name: value for name, value in metadata.items() if value is not None}
        self.record: Json = {
            "schema_version": 1,
            "id": folder.name,
            "kind": kind,
            "started_at": now(precise=True),
            "ended_at": None,
            "status": "running",
            "outcome": None,
            "usage": self.usage,
            "error": None,
            "metadata": self.metadata,
            "artifacts": [{"id": name, "path": path, "digest": None} for name, path in artifacts.items()],
            "references": [],
            "content": {"type_id": f"concorde-{kind}-trace", "schema_version": CONTENT_VERSION, "data": data},
        }
        self.save()

    def save(self) -> None:
        write_json(self.folder / "trace.json", self.record)

    def is_running(self) -> bool:
        return self.record["ended_at"] is None

    def finish(self, status: str, outcome: str, error: Json | None = None) -> None:
        artifacts = [
            {"id": name, "path": path, "digest": digest((self.folder / path).read_bytes())}
            for name, path in self.artifacts.items()
            if (self.folder / path).is_file()
        ]
        self.record.update(ended_at=now(precise=True), status=status, outcome=outcome, error=error, artifacts=artifacts)
        self.save()
