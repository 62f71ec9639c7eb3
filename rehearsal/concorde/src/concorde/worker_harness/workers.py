"""One worker, round by round, from its brief to its record."""

import shutil
import time
from threading import Event
from typing import NamedTuple

from ..kernel.errors import Refusal, link
from ..kernel.files import Json, digest, write_json, write_text
from .audit import audit, snapshot
from .backend import Backend, RoundOutcome
from .brief import brief, retry_prompt
from .claude_backend import ClaudeBackend
from .pi_backend import PiBackend
from .process import Launch, LaunchError, Stopped, run_process
from .records import Node, Progress
from .request import RoundValidation, WorkerRequest
from .result import result_problem, result_schema
from .runs import create_run, remove_runtime

__all__ = ["RoundValidation", "WorkerRequest", "result_schema", "run_worker"]

TRANSCRIPT = "transcript.jsonl"
ARTIFACTS = {"progress": "status.json", "grant": "grant.json", "brief": "brief.md", "transcript": TRANSCRIPT}
LABELS = ("operation", "worker", "task_type", "backend", "model", "reasoning")


class Prompt(NamedTuple):
    # `initial`, `repair` or `retry`.
    kind: str
    text: str


def run_worker(request: WorkerRequest) -> Json:
    """The worker's record. A worker that fails has its error there; only an interruption raises."""
    return _Worker(request).run()


class _Worker:
    def __init__(self, request: WorkerRequest) -> None:
        self.request = request
        self.backend: Backend = PiBackend() if request.backend == "pi" else ClaudeBackend()
        self.schema = result_schema(request.output_schema)
        self.stop = request.stop or Event()
        self.session: str | None = None
        self.rounds: list[Node] = []
        self.attempts: list[str] = []
        self.paths = create_run(request.trace_parent or request.worktree / ".concorde/unbound")
        self.progress = Progress(
            self.paths.trace,
            run_id=self.paths.run_id,
            task_type=request.task_type,
            backend=request.backend,
            worktree=str(request.worktree),
            operation_run_id=request.operation_run,
        )
        metadata = {
            "modules": request.modules,
            **{name: getattr(request, name) for name in LABELS},
            "context_identity": request.grant["context_identity"],
        }
        data: Json = {
            **{name: getattr(request, name) for name in ("task_type", "backend_source", "local_model", "model_map")},
            **dict.fromkeys(("tools", "transcript", "worker_result")),
            **{name: [] for name in ("deleted", "deletions_refused", "deletions_absent", "deletions_failed")},
            "trace_failures": [],
            "rounds": 0,
        }
        self.node = Node(self.paths.trace, "worker-run", metadata, data, ARTIFACTS)

    def run(self) -> Json:
        try:
            prompt: Prompt | None = self._prepare()
            while prompt:
                prompt = self._judge(self._play(prompt))
        except Refusal as refusal:
            return self._finish("blocked" if refusal.code == "worker_blocked" else "failed", refusal)
        except BaseException as error:
            self._finish("failed", Refusal("interrupted", f"{type(error).__name__} ended the worker", "environment"))
            raise
        return self._finish("ok", None)

    def _prepare(self) -> Prompt:
        trace, text = self.paths.trace, brief(self.request)
        write_json(trace / "grant.json", self.request.grant)
        settings = self.backend.prepare(self.request, self.paths, self.schema)
        write_text(trace / "brief.md", text)
        files = {"grant_digest": trace / "grant.json", "brief_digest": trace / "brief.md", "settings_digest": settings}
        self.node.metadata.update({name: digest(path.read_bytes()) for name, path in files.items()})
        self.node.data["tools"] = self.backend.tools(self.request)
        self.before = snapshot(self.request.worktree) if self.request.audited else None
        return Prompt("initial", text)

    def _play(self, prompt: Prompt) -> RoundOutcome:
        request, node = self.request, self._begin_round(prompt.kind)
        write_text(self.paths.control / "prompt.md", prompt.text)
        launch = Launch(
            self.backend.command(request, self.paths, self.schema, self.session),
            self.backend.environment(self.paths),
            self.paths.work,
            self.paths.control / "prompt.md",
            node.folder / "stderr.log",
            request.timeout,
        )
        began = time.monotonic()
        try:
            ended = run_process(launch, self.stop, self._observe)
        except LaunchError as error:
            detail = f"{launch.command[0]} could not be started: {error}"
            raise self._failure("launch_failed", "launch_failed", detail, "environment") from error
        outcome = self.backend.conclude(ended)
        node.usage.update(outcome.usage, duration_seconds=round(time.monotonic() - began, 3))
        node.data.update(session=self.session, exit=ended.exit, agent=outcome.agent)
        if self.before is not None:
            self.progress.report(phase="audit")
            node.data["audit"] = audit(request.worktree, self.before, request.paths("rw"))
        if ended.timed_out:
            raise self._failure("timed_out", "worker_timeout", f"it was killed after {request.timeout}s", "exhausted")
        return outcome

    def _begin_round(self, kind: str) -> Node:
        number = len(self.rounds) + 1
        data: Json = {
            "round": number,
            "prompt": kind,
            **dict.fromkeys(("session", "exit", "audit", "validation", "transient")),
            "evidence": [],
            "agent": {},
        }
        metadata = {"backend": self.request.backend, "model": self.request.model}
        folder = self.paths.trace / "rounds" / str(number)
        self.rounds.append(Node(folder, "worker-round", metadata, data, {"stderr": "stderr.log"}))
        self.node.data["rounds"] = number
        self.node.save()
        self.progress.report(phase="worker", round=number)
        return self.rounds[-1]

    def _observe(self, event: Json) -> None:
        self.session = self.backend.session(event) or self.session
        for tool, arguments in self.backend.tool_calls(event):
            self.progress.action(tool, arguments)

    def _judge(self, outcome: RoundOutcome) -> Prompt | None:
        """Ends the round. It gives the next one's prompt, None if the work is done, or raises the worker's failure."""
        violations = (self.rounds[-1].data["audit"] or {}).get("violations")
        problem = result_problem(outcome.result, self.schema)
        if problem is None:
            self.node.data["worker_result"] = outcome.result
        if outcome.failure:
            return self._retry(outcome.failure, outcome.transient, may_retry=bool(problem and not violations))
        if violations:
            detail = f"the worker changed {', '.join(violations)}, outside its grant"
            raise self._failure("audit_violation", "audit_violation", detail, "permission")
        if problem or outcome.result is None:
            raise self._failure("result_invalid", "worker_result_invalid", f"invalid result: {problem}", "capability")
        status, error = outcome.result["status"], outcome.result["error"]
        if status != "ok":
            self.rounds[-1].finish(status, status)
            actor = f"{self.request.task_type} worker of {self.paths.run_id}"
            detail = f"the worker ended {status} with {error['code']}: {error['detail']}"
            raise Refusal(
                f"worker_{status}", detail, "capability", [{"level": "worker", "actor": actor, **error, "causes": []}]
            )
        return self._repair(outcome.result)

    def _retry(self, failure: Json, message: str | None, *, may_retry: bool) -> Prompt:
        node, retries = self.rounds[-1], self._count("retry")
        detail = f"the {self.request.backend} process ended with {failure['code']}"
        if failure["unhandled"]["reason"] == "exhausted":
            raise self._failure("limit_reached", "worker_limit_reached", detail, "exhausted", failure)
        if message:
            node.data["transient"] = {"error": message, "retried": False, "delay_seconds": None}
        if not message or not may_retry or retries >= self.request.retries:
            reason = "exhausted" if message and may_retry else "environment"
            raise self._failure("process_failed", self.backend.failure_code, detail, reason, failure)
        delay = self.request.retry_delay * 2**retries
        node.data["transient"].update(retried=True, delay_seconds=delay)
        self.attempts.append(f"round {len(self.rounds)}: {message}; retried after {delay}s")
        node.finish("failed", "retry")
        self.progress.report(phase="waiting")
        if self.stop.wait(delay):
            raise Stopped
        return Prompt("retry", retry_prompt(message))

    def _repair(self, result: Json) -> Prompt | None:
        node, repair = self.rounds[-1], None
        if self.request.round_validation:
            self.progress.report(phase="validation")
            repair = self.request.round_validation(self.request.worktree, node.folder, result).repair
            node.data["validation"] = repair or "clean"
        # When the rounds are used up the worker is still ok: what is left is for its Operation to judge.
        if not repair or self._count("repair") >= self.request.rounds:
            node.finish("ok", "ok")
            return None
        self.attempts.append(f"round {len(self.rounds)}: its validation found something to repair")
        node.finish("failed", "repair")
        return Prompt("repair", repair)

    def _count(self, kind: str) -> int:
        return sum(node.data["prompt"] == kind for node in self.rounds)

    def _failure(self, outcome: str, code: str, detail: str, reason: str, *causes: Json) -> Refusal:
        self.rounds[-1].finish("failed", outcome)
        return Refusal(code, f"round {len(self.rounds)}: {detail}", reason, causes)

    def _finish(self, status: str, refusal: Refusal | None) -> Json:
        run_id, trace = self.paths.run_id, self.paths.trace
        evidence = [{"kind": "trace", "ref": run_id, "detail": str(trace)}]
        source = self.backend.transcript(self.paths, self.session) if self.session else None
        if source:
            shutil.copyfile(source, trace / TRANSCRIPT)
            self.node.data["transcript"] = TRANSCRIPT
            evidence.insert(0, {"kind": "transcript", "ref": str(trace / TRANSCRIPT), "detail": ""})
        remove_runtime(self.paths)
        for node in filter(Node.is_running, self.rounds):
            node.finish("failed", "interrupted")
        error = None
        if refusal:
            actor = f"Workers run {run_id} ({self.request.task_type} worker)"
            error = link("workers", actor, refusal.code, str(refusal), refusal.reason, refusal.causes)
            error.update(evidence=evidence, attempts=self.attempts)
        self.progress.report(phase="finished", status=status)
        self.node.finish(status, "interrupted" if refusal and refusal.code == "interrupted" else status, error)
        return {
            "run_id": run_id,
            **self.node.metadata,
            **self.node.data,
            **{name: self.node.record[name] for name in ("started_at", "ended_at", "status", "error")},
            "rounds": [{**node.data, "usage": node.usage} for node in self.rounds],
            "transcript": str(trace / TRANSCRIPT) if source else None,
            "run_directory": str(trace),
        }
