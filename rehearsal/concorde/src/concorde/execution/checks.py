"""Runs the checks that `.concorde/checks/<module id>.json` configures."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from ..kernel.errors import Refusal
from ..kernel.files import Json, read_json, write_json

FOLDER = ".concorde/checks"
FIELDS = {"id", "argv", "env", "when", "timeout_seconds", "inputs"}


def configured(root: Path) -> list[Json]:
    """Each has its file's name as `module`."""
    checks: list[Json] = []
    for file in sorted((root / FOLDER).glob("*")):
        content = read_json(file) or {}
        if list(content) != ["checks"] or not isinstance(content["checks"], list):
            raise Refusal("invalid_check", f"{FOLDER}/{file.name} must be a JSON object with just the list checks")
        for entry in content["checks"]:
            if not isinstance(entry, dict) or not {"id", "argv", "timeout_seconds"} <= set(entry) <= FIELDS:
                raise Refusal("invalid_check", f"{FOLDER}/{file.name} has an entry with missing or unknown fields")
            if any(entry["id"] == other["id"] for other in checks):
                raise Refusal("invalid_check", f"the check id {entry['id']} is used twice")
            checks.append({**entry, "module": file.stem})
    return checks


def failures(root: Path, module: str, python: str | None, traces: Path) -> list[str]:
    """Runs a Module's checks, unless one of them cannot be run."""
    # No test here says which scenario it verifies, so a check that selects such tests has none to run.
    own = [check for check in configured(root) if check["module"] == module and "{tests}" not in check["argv"]]
    commands = [_command(root, check, python) for check in own]
    ended = [(check["id"], _run(root, check, argv, traces)) for check, argv in zip(own, commands, strict=True)]
    return [f"check {name}: {status}" for name, status in ended if status != "passed"]


def _command(root: Path, check: Json, python: str | None) -> list[str]:
    for path in check.get("inputs", []):
        if not (root / path).exists():
            raise Refusal("check_input_missing", f"check {check['id']} lacks its input {path}")
    if "{python}" in check["argv"] and not (python and os.access(root / python, os.X_OK)):
        raise Refusal("project_python_missing", f"check {check['id']} needs the project's interpreter, {python}")
    return [str(root / (python or "")) if word == "{python}" else word for word in check["argv"]]


def _run(root: Path, check: Json, argv: list[str], traces: Path) -> str:
    node = traces / check["id"]
    node.mkdir(parents=True)
    # Concorde's checks cannot write to the worktree. With no sandbox, these get a copy of it.
    with tempfile.TemporaryDirectory() as scratch, (node / "output.log").open("wb") as log:
        copy = shutil.copytree(root, Path(scratch, "tree"), symlinks=True, ignore=shutil.ignore_patterns(".concorde"))
        inherited = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
        env = {**inherited, **check.get("env", {}), "TMPDIR": scratch}
        try:
            code = subprocess.call(
                argv,
                cwd=copy,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=check["timeout_seconds"],
            )
            outcome = "failed" if code else "passed"
        except subprocess.TimeoutExpired:
            code, outcome = -1, "timeout"
        except OSError as error:
            log.write(str(error).encode())
            code, outcome = 127, "failed"
    trace = {
        "kind": "check",
        "status": "ok" if outcome == "passed" else "failed",
        "outcome": outcome,
        "metadata": {"check": check["id"], "module": check["module"]},
        "content": {"data": {"status": outcome, "exit_code": code, "argv": argv}},
    }
    write_json(node / "trace.json", trace)
    return outcome
