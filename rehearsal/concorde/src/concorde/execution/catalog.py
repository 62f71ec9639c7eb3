"""What can be run, and what a run's work is given and gives back."""

from argparse import Namespace
from pathlib import Path
from typing import Literal, NamedTuple

from ..kernel.errors import Blocked, Refusal
from ..kernel.files import Json
from .binding import Binding


class Definition(NamedTuple):
    # An Operation has workers and is started as `concorde run <name>`; a command as `concorde <name>`.
    kind: Literal["operation", "command"]
    name: str
    # `<module>:<function>`, from a Context to an Outcome.
    entry: str
    workers: tuple[str, ...] = ()
    # Its own flags: those that take a value, those that take none, and those that must be given a value.
    options: tuple[str, ...] = ()
    switches: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    # What its gate's file may hold to make it act as a model sometimes does.
    gate_words: tuple[str, ...] = ()
    may_run_unbound: bool = False
    needs_loadable_specs: bool = True

    def command_line(self, words: list[str]) -> list[str]:
        return ["run", self.name, *words] if self.kind == "operation" else [self.name, *words]


class Context(NamedTuple):
    definition: Definition
    worktree: Path
    folder: Path
    binding: Binding | None
    modules: list[str]
    inputs: list[Json]
    options: Namespace
    run_id: str
    # The record of each of its workers that has ended.
    worker_records: list[Json]
    gate_word: str | None = None

    def actor(self) -> str:
        return f"{self.definition.name} run {self.run_id}"


class Outcome(NamedTuple):
    summary: str
    output: Json | None = None
    status: Literal["ok", "blocked", "failed"] = "ok"
    error: Refusal | None = None


def blocked(code: str, detail: str, output: Json | None = None) -> Outcome:
    return Outcome(detail, output, "blocked", Refusal(code, detail, "decision"))


def stopped(error: Refusal, output: Json | None = None) -> Outcome:
    return Outcome(str(error), output, "blocked" if isinstance(error, Blocked) else "failed", error)


DEFINITIONS: dict[str, Definition] = {}


def register(*definitions: Definition) -> None:
    DEFINITIONS.update({definition.name: definition for definition in definitions})
