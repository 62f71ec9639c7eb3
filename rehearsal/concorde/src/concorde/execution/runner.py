"""One run, from its first progress file to its result."""

import os
import signal
from argparse import Namespace
from pathlib import Path

from ..distribution.parts import entry
from ..kernel import locks
from ..kernel.errors import Refusal, crash
from ..kernel.files import Json, now, write_json
from ..kernel.git import commit_of
from ..kernel.seams import gate
from ..spec.registry import require_registered
from . import binding
from .catalog import Context, Definition, Outcome, blocked, stopped
from .detach import Ticket
from .store import Store

CANCELLING = (signal.SIGTERM, signal.SIGINT)


class Cancelled(BaseException):
    pass


class Runner:
    def __init__(self, definition: Definition, options: Namespace, worktree: Path, store: Store, ticket: Ticket):
        self.definition = definition
        self.options = options
        self.worktree = worktree
        self.store = store
        self.ticket = ticket
        self.folder = store.first_folder(ticket.run_id)
        self.workspace_lock: locks.Lock | None = None
        self.evidence: list[Json] = []
        self.worker_records: list[Json] = []
        self.cancellable = True
        self.started_at = now()
        self.progress: Json = {
            "kind": definition.kind,
            "run_id": ticket.run_id,
            "name": definition.name,
            "workspace": store.workspace,
            "worktree": str(worktree),
            "modules": options.modules,
            "commit": None,
            "phase": "running",
            "step": None,
            "waiting_for": None,
            "status": None,
            "summary": None,
            "host_pid": os.getpid(),
            "started_at": now(precise=True),
        }

    def run(self) -> Json:
        try:
            for number in CANCELLING:
                signal.signal(number, self._cancel)
            outcome = self._attempt()
            self.cancellable = False
        except Cancelled as cancelled:
            outcome = stopped(Refusal("cancelled", f"{self.definition.name} was stopped by {cancelled}", "decision"))
        if self.workspace_lock and not self.folder.exists():
            # The signal came just as the folder had been moved.
            self.folder = self.ticket.place
        result = self._result(outcome)
        write_json(self.folder / "result.json", result)
        self._trace(outcome.status)
        self._report(phase="finished", step=None, waiting_for=None, status=outcome.status, summary=outcome.summary)
        if self.workspace_lock:
            self.workspace_lock.release()
        self.ticket.lock.release(remove=True)
        return result

    def _cancel(self, number: int, _frame: object) -> None:
        if self.cancellable:
            self.cancellable = False
            raise Cancelled(signal.Signals(number).name)

    def _attempt(self) -> Outcome:
        self._trace("running")
        self._report()
        try:
            context = self._admit()
        except Refusal as refusal:
            self.evidence.append({"kind": "refused", "ref": refusal.code, "detail": str(refusal)})
            detail = f"{self.definition.name} did not begin: {refusal}"
            return stopped(Refusal("refused", detail, refusal.reason, [refusal.link("Execution (run store)")]))
        try:
            self._report(step=self.definition.name)
            word = gate(self.definition.name, ("block", *self.definition.gate_words))
            if word == "block":
                return blocked("gate_blocked", f"the gate {self.definition.name} is set to block")
            outcome: Outcome = entry(self.definition.entry)(context._replace(gate_word=word))
        except Refusal as refusal:
            return stopped(refusal)
        except Exception as error:
            return stopped(crash(error, self.folder / "traceback.txt"))
        return outcome

    def _admit(self) -> Context:
        bound = (binding.read if self.definition.may_run_unbound else binding.require)(self.worktree)
        if bound:
            self.progress["modules"] = self.options.modules or bound.modules
            self._enter_workspace()
        else:
            self.progress["commit"] = commit_of(self.worktree)
        modules = self.progress["modules"]
        if self.definition.needs_loadable_specs:
            require_registered(self.worktree, modules)
        inputs = [self._input(run_id) for run_id in self.options.input]
        run_id, records = self.ticket.run_id, self.worker_records
        return Context(
            self.definition, self.worktree, self.folder, bound, modules, inputs, self.options, run_id, records
        )

    def _enter_workspace(self) -> None:
        self.workspace_lock = locks.acquire(
            self.store.workspace_lock(),
            f"{self.definition.name} run {self.ticket.run_id}",
            self.options.wait,
            "workspace_busy",
            lambda holder: self._report(step="workspace-lock", waiting_for=holder),
        )
        self.ticket.place.parent.mkdir(parents=True, exist_ok=True)
        self.folder = self.folder.rename(self.ticket.place)
        self._report(step=None, waiting_for=None)

    def _input(self, run_id: str) -> Json:
        result = self.store.result(run_id)
        if result is None or result["status"] != "ok" or result["workspace"] != self.store.workspace:
            raise Refusal("input_not_admissible", f"--input {run_id} is no run of this workspace that ended ok")
        return result

    def _report(self, **changes: object) -> None:
        self.progress.update(changes, updated_at=now(precise=True))
        write_json(self.folder / "status.json", self.progress)

    def _trace(self, status: str) -> None:
        metadata = {name: self.progress[name] for name in ("run_id", "name", "workspace", "modules")}
        write_json(self.folder / "trace.json", {"kind": self.definition.kind, "status": status, "metadata": metadata})

    def _result(self, outcome: Outcome) -> Json:
        actor = f"{self.definition.name} run {self.ticket.run_id}"
        return {
            **{name: self.progress[name] for name in ("kind", "name", "workspace", "commit", "modules", "run_id")},
            "status": outcome.status,
            "summary": outcome.summary,
            "output": outcome.output,
            "worker": self.worker_records[-1]["worker_result"] if self.worker_records else None,
            "worker_runs": sorted(folder.name for folder in self.folder.glob("workers/*")),
            "host_evidence": self.evidence,
            "error": outcome.error.link(actor, self.definition.kind) if outcome.error else None,
            "started_at": self.started_at,
            "finished_at": now(),
        }
