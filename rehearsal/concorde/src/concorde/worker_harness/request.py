"""What a caller asks of one worker."""

from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import NamedTuple

from ..kernel.files import Json


class RoundValidation(NamedTuple):
    # What the worker must mend. It is the prompt of the next round.
    repair: str | None = None


class WorkerRequest(NamedTuple):
    worktree: Path
    task_type: str
    # `task_type`, `context_identity`, and `entries` of a `path` and a `level`, which is `rw` or `ro`.
    grant: Json
    instructions: str
    output_schema: Json | None = None
    # Given the worktree, the round's folder and the worker's result, after each round that ended ok.
    round_validation: Callable[[Path, Path, Json], RoundValidation] | None = None
    # The folder of the run that the worker belongs to.
    trace_parent: Path | None = None

    rounds: int = 3
    retries: int = 5
    retry_delay: float = 15.0
    timeout: float = 1800.0
    max_turns: int = 200
    max_budget_usd: float | None = None

    backend: str = "claude"
    backend_source: str | None = None
    model: str | None = None
    local_model: str | None = None
    model_map: str | None = None
    reasoning: str | None = None
    operation: str | None = None
    operation_run: str | None = None
    worker: str | None = None
    modules: tuple[str, ...] | None = None

    # Each replaces what the environment would give.
    pi: str | None = None
    pi_config: Path | None = None
    claude: str | None = None
    credentials: Path | None = None

    # False in a worktree that others may change meanwhile.
    audited: bool = True
    # Ends a worker that runs in a thread, where no signal arrives.
    stop: Event | None = None

    def paths(self, level: str) -> list[str]:
        return [entry["path"] for entry in self.grant["entries"] if entry["level"] == level]

    def may_write(self) -> bool:
        return bool(self.paths("rw"))
