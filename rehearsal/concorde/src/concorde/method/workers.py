"""An Operation's workers: choosing their models, briefing them, and passing their failures on."""

import json
from collections.abc import Callable, Mapping, Sequence
from threading import Event
from typing import NamedTuple

from ..execution.catalog import DEFINITIONS, Context
from ..kernel.errors import Blocked, Refusal, link
from ..kernel.files import Json, digest
from ..kernel.seams import retry_delay
from ..worker_harness import models
from ..worker_harness.workers import RoundValidation, WorkerRequest, run_worker

# Why an Operation cannot handle its worker's failure. For any other code it is the environment.
REASONS = {
    "audit_violation": "permission",
    "worker_blocked": "decision",
    "worker_failed": "decision",
    "worker_timeout": "exhausted",
    "worker_limit_reached": "exhausted",
    "worker_result_invalid": "capability",
}


class Assignment(NamedTuple):
    """A scripted model cannot think, so the Operation drafts the documents and the output that it asks for."""

    task_type: str
    goal: str
    modules: Sequence[str]
    readable: Sequence[str]
    # The text of each file that the worker may write, by its path in the worktree.
    documents: Mapping[str, str]
    output: Json
    output_schema: Json
    # What is wrong with the worker's output, or with what it wrote.
    problems: Callable[[Json], list[str]]


def declared_workers() -> dict[str, tuple[str, ...]]:
    return {name: one.workers for name, one in DEFINITIONS.items() if one.kind == "operation"}


def admit_workers(context: Context) -> None:
    """Refuses before the first worker starts if any of the Operation's has no model on this machine."""
    try:
        declared = declared_workers()
        models.check_mapped(models.load(context.worktree, declared), declared, operation=context.definition.name)
    except models.ModelConfigError as error:
        raise _unavailable(context, error) from error


def ask(context: Context, assignment: Assignment, worker: str = "worker", stop: Event | None = None) -> Json:
    """Launches the worker, and returns the output of its result."""
    record = run_worker(_request(context, assignment, worker)._replace(stop=stop))
    context.worker_records.append(record)
    if cause := record["error"]:
        code, status = cause["code"], record["status"]
        detail = f"the {assignment.task_type} worker {record['run_id']} ended {status}: {code}: {cause['detail']}"
        raise (Blocked if status == "blocked" else Refusal)(code, detail, REASONS.get(code, "environment"), [cause])
    output: Json = record["worker_result"]["output"]
    if problems := assignment.problems(output):
        raise Refusal("worker_output_invalid", f"{record['run_id']} did not repair: {'; '.join(problems)}", "exhausted")
    return output


def _request(context: Context, assignment: Assignment, worker: str) -> WorkerRequest:
    name, declared = context.definition.name, declared_workers()
    try:
        config = models.load(context.worktree, declared)
        chosen = models.worker_choice(config, declared, name, worker)
    except models.ModelConfigError as error:
        raise _unavailable(context, error) from error
    limits = models.limits(config)
    entries = [
        *({"path": path, "level": "rw"} for path in assignment.documents),
        *({"path": path, "level": "ro"} for path in assignment.readable if path not in assignment.documents),
    ]
    identity = digest(json.dumps(entries).encode())
    return WorkerRequest(
        context.worktree,
        assignment.task_type,
        {"task_type": assignment.task_type, "entries": entries, "context_identity": identity},
        _instructions(context, assignment, worker),
        assignment.output_schema,
        lambda _worktree, _folder, result: _validation(assignment.problems(result["output"])),
        context.folder,
        rounds=limits["rounds"],
        retries=limits["retries"],
        retry_delay=retry_delay(limits["retry_delay_seconds"]),
        timeout=float(limits["timeout_seconds"]),
        max_turns=limits["max_turns"],
        max_budget_usd=limits["max_budget_usd"],
        operation=name,
        operation_run=context.run_id,
        worker=worker,
        modules=tuple(assignment.modules),
        audited=context.binding is not None,
        **chosen,
    )


def _instructions(context: Context, assignment: Assignment, worker: str) -> str:
    draft = {
        "read": [str(context.worktree / path) for path in assignment.readable[:1]],
        "write": {str(context.worktree / path): text for path, text in assignment.documents.items()},
        "output": assignment.output,
    }
    paragraphs = [
        f"You are `{worker}` of the Operation `{context.definition.name}`. {assignment.goal}",
        "Here is a draft of the files to read, the files to write, and your `output`:",
        f"```json draft\n{json.dumps(draft, indent=2)}\n```",
    ]
    return "\n\n".join(paragraphs)


def _validation(problems: list[str]) -> RoundValidation:
    listed = "".join(f"- {problem}\n" for problem in problems)
    return RoundValidation(f"Repair this, and give your result again:\n\n{listed}" if problems else None)


def _unavailable(context: Context, error: models.ModelConfigError) -> Refusal:
    is_machine = error.code in ("backend_missing", "model_map_missing", "model_map_invalid", "model_unmapped")
    reason = "environment" if is_machine else "input"
    cause = link("component", "Workers (worker configuration)", error.code, str(error), reason)
    detail = f"{context.definition.name} cannot launch its workers: {error}"
    return Refusal("worker_model_unavailable", detail, reason, [cause])
