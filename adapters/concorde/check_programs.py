"""Asks Concorde which backends a worker configuration chooses, and what its pi backend lacks on this machine.

Takes Concorde's root as its argument, and {"workers", "operations", "project"} on stdin. With no Operations it asks
for all, and the project is null before there is one. Its last line is
{"backends", "claude", "pi", "missing", "sandbox"}.
"""

import importlib
import json
import os
import re
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

# What the installer puts into a project cannot be there before the project is.
FUTURE_PROJECT = Path("/nonexistent/future-project")


def backends_of(configuration: dict[str, Any], operations: list[str]) -> list[str]:
    parts = importlib.import_module("concorde.distribution.parts")
    parts.load(parts.installed())
    declared = importlib.import_module("concorde.method.workers").declared_workers()
    default = importlib.import_module("concorde.worker_harness.models").DEFAULT_BACKEND
    backends = set()
    for operation in [name for name in operations if name in declared] or declared:
        scope = configuration.get("operations", {}).get(operation, {})
        for worker in declared[operation]:
            entries = [scope.get("workers", {}).get(worker), scope.get("default"), configuration.get("default")]
            backends.add(next((entry["backend"] for entry in entries if entry and "backend" in entry), default))
    return sorted(backends)


def needs_of_pi(project: Path) -> dict[str, object]:
    prerequisites = importlib.import_module("concorde.worker_harness.pi_backend").prerequisites
    request = SimpleNamespace(pi=None, sandbox_runtime=None)
    programs, missing = prerequisites(request, project, project)
    # Concorde names bubblewrap only when it is missing, as everything is from an empty PATH.
    os.environ["PATH"] = ""
    _, everything = prerequisites(request, project, project)
    return {
        "pi": programs["pi"],
        "missing": [sentence for sentence in missing if str(FUTURE_PROJECT) not in sentence],
        "sandbox": any(re.match(r"bwrap\b", sentence) for sentence in everything),
    }


def needs_of_claude(root: Path) -> dict[str, bool]:
    """That backend cannot be asked, so these are guesses from its source."""
    source = "".join(path.read_text("utf-8") for path in (root / "src/concorde/worker_harness").glob("*.py"))
    return {"sandbox": '"allowUnsandboxedCommands"' in source, "notRoot": '"bypassPermissions"' in source}


def main(root: Path, question: dict[str, Any]) -> dict[str, object]:
    sys.path.insert(0, str(root / "src"))
    backends = backends_of(question["workers"], question["operations"])
    answer = {"backends": backends, "claude": needs_of_claude(root) if "claude" in backends else None}
    if "pi" not in backends:
        return {**answer, "pi": None, "missing": [], "sandbox": False}
    return {**answer, **needs_of_pi(Path(question["project"] or FUTURE_PROJECT))}


if __name__ == "__main__":
    print(json.dumps(main(Path(sys.argv[1]), json.load(sys.stdin))))
