"""Checks a worker configuration, and that this machine's model map resolves every model it chooses."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..kernel.files import Json
from . import shapes

CONFIG = ".concorde/workers.json"
SCHEMA_VERSION = shapes.SCHEMA_VERSION
DEFAULT_BACKEND = "pi"
LIMITS = {
    "timeout_seconds": 1800,
    "max_turns": 200,
    "max_budget_usd": None,
    "rounds": 3,
    "retries": 5,
    "retry_delay_seconds": 15,
}

# Operation name to the ids of its workers.
Declared = Mapping[str, Sequence[str]]
Environment = Mapping[str, str] | None


class ModelConfigError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def model_map_path(environ: Environment = None) -> Path:
    variables = os.environ if environ is None else environ
    if variables.get("CONCORDE_MODEL_MAP"):
        return Path(variables["CONCORDE_MODEL_MAP"])
    folder = Path(variables.get("XDG_CONFIG_HOME", ""))
    if not folder.is_absolute():
        folder = Path(variables.get("HOME") or Path.home(), ".config")
    return folder / "concorde/models.json"


def check_mapped(config: Json, declared: Declared, environ: Environment = None, operation: str | None = None) -> None:
    """Refuses unless every worker's model, or with `operation` only those of its workers, has a local id."""
    validate_config(config, declared)
    path, ids = load_model_map(environ)
    users: dict[str, list[str]] = {}
    for name in declared if operation is None else [operation]:
        for worker in declared[name]:
            backend, model = itemgetter("backend", "model")(choice(config, name, worker))
            if model is not None and backend not in ids.get(model, {}):
                users.setdefault(f"models.{model}.{backend}", []).append(f"{name}/{worker}")
    if users:
        missing = "; ".join(f"{key}, used by {', '.join(users[key])}" for key in sorted(users))
        raise ModelConfigError("model_unmapped", f"the model map {path} lacks {missing}")


def load(worktree: Path, declared: Declared) -> Json:
    config = _read(worktree / CONFIG, shapes.CONFIGURATION, "config_missing", "config_invalid")
    validate_config(config, declared)
    return config


def limits(config: Json) -> Json:
    return {**LIMITS, **config.get("limits", {})}


def choice(config: Json, operation: str | None = None, worker: str | None = None) -> Json:
    """A worker's backend, model and level. Each comes from the most specific entry that sets it."""
    scope = config.get("operations", {}).get(operation, {})
    entries = {
        "default": config.get("default", {}),
        f"operations.{operation}.default": scope.get("default", {}),
        f"operations.{operation}.workers.{worker}": scope.get("workers", {}).get(worker, {}),
    }
    chosen: Json = {
        "backend": DEFAULT_BACKEND,
        "backend_source": "the default backend",
        "model": None,
        "reasoning": None,
    }
    for place, entry in entries.items():
        # A model's own level beats one that was set for a less specific entry's model.
        chosen |= config["enabled_models"].get(entry.get("model"), {}) | entry
        if "backend" in entry:
            chosen["backend_source"] = place
    return chosen


def worker_choice(config: Json, declared: Declared, operation: str, worker: str, environ: Environment = None) -> Json:
    """Its `choice` with the model's id on this machine. Refuses a worker that has no program or no model."""
    variables = os.environ if environ is None else environ
    chosen = choice(config, operation, worker)
    backend, model = chosen["backend"], chosen["model"]
    if _program(backend, variables) is None:
        command, variable = _command(backend, variables), _variable(backend)
        detail = f"{operation}/{worker} runs on {backend}, but {command!r} is no program; install it or set {variable}"
        raise ModelConfigError("backend_missing", detail)
    if model is None:
        raise ModelConfigError("model_unresolved", f"no entry of {CONFIG} gives {operation}/{worker} a model")
    check_mapped(config, declared, environ, operation)
    path, ids = load_model_map(environ)
    return {**chosen, "local_model": ids[model][backend], "model_map": str(path)}


def validate_config(config: Json, declared: Declared) -> None:
    try:
        shapes.CONFIGURATION(config, "")
    except ValueError as error:
        raise ModelConfigError("config_invalid", str(error)) from error
    for name, scope in config.get("operations", {}).items():
        if name not in declared:
            raise ModelConfigError("config_invalid", f"{name!r} is none of the Operations {', '.join(declared)}")
        for worker in scope.get("workers", {}).keys() - set(declared[name]):
            raise ModelConfigError("config_invalid", f"{name} has no worker {worker!r}: {', '.join(declared[name])}")
    for place, operation, worker in _places(config):
        backend, model, level = itemgetter("backend", "model", "reasoning")(choice(config, operation, worker))
        if model is not None and model not in config["enabled_models"]:
            raise ModelConfigError("model_not_enabled", f"{place}.model is {model!r}, which enabled_models lacks")
        if level is not None and level not in shapes.LEVELS[backend]:
            raise ModelConfigError("config_invalid", f"{place} runs on {backend}, which has no level {level!r}")


def _places(config: Json) -> Iterator[tuple[str, str | None, str | None]]:
    yield "default", None, None
    for name, scope in config.get("operations", {}).items():
        yield f"operations.{name}.default", name, None
        for worker in scope.get("workers", {}):
            yield f"operations.{name}.workers.{worker}", name, worker


def load_model_map(environ: Environment = None) -> tuple[Path, Json]:
    path = model_map_path(environ)
    if not path.is_absolute():
        raise ModelConfigError("model_map_invalid", f"CONCORDE_MODEL_MAP must be an absolute path, got {path}")
    return path, _read(path, shapes.MODEL_MAP, "model_map_missing", "model_map_invalid")["models"]


def _variable(backend: str) -> str:
    return f"CONCORDE_{backend.upper()}"


def _command(backend: str, environ: Mapping[str, str]) -> str:
    return environ.get(_variable(backend)) or backend


def _program(backend: str, environ: Mapping[str, str]) -> str | None:
    return shutil.which(_command(backend, environ), path=environ.get("PATH"))


def _read(path: Path, shape: shapes.Shape, missing_code: str, invalid_code: str) -> Json:
    try:
        value: Json = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        shape(value, "")
    except FileNotFoundError:
        raise ModelConfigError(missing_code, f"{path} does not exist") from None
    except (OSError, ValueError) as error:
        raise ModelConfigError(invalid_code, f"{path}: {error}") from error
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    names = [name for name, _ in pairs]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"the key {name!r} is repeated")
    return dict(pairs)
