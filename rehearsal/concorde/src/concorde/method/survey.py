"""`survey`: proposes the largest pieces of a Module's code as Modules of their own."""

import json
import re
from pathlib import Path

from ..execution.catalog import Context, Outcome
from ..kernel.errors import Refusal
from ..kernel.files import Json
from ..spec import registry
from ..worker_harness.result import TEXT, list_of, record
from ..workflows.output import for_workflow
from .code import import_path, is_product, python_files, read_source
from .workers import Assignment, admit_workers, ask

# Each Module costs a workflow one more step.
MOST_NEW_MODULES = 2
DECISION = "d.split"
SPLIT, KEEP_WHOLE = "split", "keep whole"
OUTPUT = record(modules=list_of(record(id=TEXT, title=TEXT, files=list_of(TEXT), uses=list_of(TEXT))))


def run(context: Context) -> Outcome:
    admit_workers(context)
    if len(context.modules) != 1:
        raise Refusal("invalid_input", f"survey takes one Module in --modules, got {len(context.modules)}")
    root, surveyed = context.worktree, context.modules[0]
    modules = registry.load(root)
    # Its children are surveyed with it, so that a second survey proposes the same Modules.
    others = [module for module in modules.values() if surveyed not in (module.id, module.parent)]
    everything = python_files(root)
    files = _files_of(modules, surveyed, everything, {path for module in others for path in module.files})
    proposed = _survey(context, [path for path in files if is_product(path)], {surveyed, *(one.id for one in others)})

    question = f"Should {surveyed} be split into {', '.join(one['id'] for one in proposed) or 'nothing'}?"
    decision = _decide(question, surveyed, bool(proposed), context.options.answers)
    if decision["decision"] == KEEP_WHOLE:
        proposed = []
    point = {"id": DECISION, "kind": "decision", "question": question, "options": decision["options"]}
    workflow = for_workflow(
        decision_points=[{**point, "recommendation": decision["decision"], "module": surveyed}],
        decisions=[decision],
        notes=_proposed_checks(everything, surveyed, proposed),
    )
    summary = f"Surveyed {len(files)} Python file(s) of {surveyed} and proposed {len(proposed)} Module(s)."
    return Outcome(summary, {"module": surveyed, "files": files, "modules": proposed, "workflow": workflow})


def _files_of(modules: dict[str, registry.Module], surveyed: str, everything: list[str], taken: set[str]) -> list[str]:
    """A root Module has all code that no other binds; any other has only what it and its children bind."""
    if modules[surveyed].parent is None:
        return [path for path in everything if path not in taken]
    bound = {path for one in modules.values() if surveyed in (one.id, one.parent) for path in one.files}
    return [path for path in everything if path in bound]


def _survey(context: Context, files: list[str], taken_ids: set[str]) -> list[Json]:
    def problems(output: Json) -> list[str]:
        ids = [one["id"] for one in output["modules"]]
        named = {path for one in output["modules"] for path in one["files"]}
        return [
            *(
                f"{name} is no free Module id"
                for name in ids
                if name in taken_ids or not registry.MODULE_ID.fullmatch(name)
            ),
            *(f"{path} is none of the surveyed files" for path in sorted(named.difference(files))),
        ]

    goal = f"Propose at most {MOST_NEW_MODULES} Modules for the code of {context.modules[0]}."
    draft = {"modules": _propose(context.worktree, files, taken_ids)}
    output = ask(context, Assignment("code-to-spec", goal, context.modules, files, {}, draft, OUTPUT, problems))
    return list(output["modules"])


def _propose(root: Path, files: list[str], taken_ids: set[str]) -> list[Json]:
    pieces = _pieces(files)
    by_size = sorted(pieces, key=lambda name: (-sum((root / path).stat().st_size for path in pieces[name]), name))
    ids: dict[str, str] = {}
    for name in sorted(by_size[:MOST_NEW_MODULES]):
        ids[name] = _free_id(name, taken_ids | set(ids.values()))
    proposed = []
    for name, module in ids.items():
        imported = {f"{target}." for path in pieces[name] for target in read_source(root, path).imports}
        uses = [ids[other] for other in ids if other != name and any(one.startswith(f"{other}.") for one in imported)]
        proposed.append({"id": module, "title": name, "files": pieces[name], "uses": uses})
    return proposed


def _pieces(files: list[str]) -> dict[str, list[str]]:
    """The files by dotted name, at the first depth at which there is more than one name."""
    paths = {path: import_path(path) for path in files}
    for depth in range(1, max(map(len, paths.values()), default=0) + 1):
        pieces: dict[str, list[str]] = {}
        for path, parts in paths.items():
            if len(parts) >= depth and not parts[depth - 1].startswith("__"):
                pieces.setdefault(".".join(parts[:depth]), []).append(path)
        if len(pieces) > 1:
            return pieces
    return {}


def _free_id(name: str, taken: set[str]) -> str:
    word = "-".join(re.findall("[a-z0-9]+", name.rpartition(".")[2].lower()))[:40]
    stem = f"module.{word}" if word[:1].isalpha() else f"module.part-{word}".rstrip("-")
    candidates = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2))]
    return next(candidate for candidate in candidates if candidate not in taken)


def _decide(question: str, module: str, can_split: bool, answers: str | None) -> Json:
    decision = {"id": DECISION, "module": module, "question": question, "options": [SPLIT, KEEP_WHOLE]}
    for answer in json.loads(answers or "[]"):
        if answer["id"] == DECISION:
            if answer["answer"] not in (SPLIT, KEEP_WHOLE):
                raise Refusal("invalid_input", f"{DECISION} is {SPLIT!r} or {KEEP_WHOLE!r}, got {answer['answer']!r}")
            return {
                **decision,
                "decision": answer["answer"],
                "reason": "Answered.",
                "decided_by": answer["answered_by"],
            }
    reason = "They are the largest pieces of its code." if can_split else "Its code is all of one piece."
    return {**decision, "decision": SPLIT if can_split else KEEP_WHOLE, "reason": reason, "decided_by": "worker"}


def _proposed_checks(files: list[str], surveyed: str, proposed: list[Json]) -> list[Json]:
    """A Module's test file is the one that is named after it. If none has one, the first test file stands for all."""
    tests = [path for path in files if Path(path).name.startswith("test_")]
    if not tests:
        return []
    named = {
        one["id"]: path
        for one in proposed
        for path in tests
        if Path(path).stem == f"test_{one['title'].rpartition('.')[2]}"
    }
    return [_proposal(module, path) for module, path in (named or {surveyed: tests[0]}).items()]


def _proposal(module: str, test_file: str) -> Json:
    check = {
        "id": f"check.{module.removeprefix('module.')}.tests",
        "module": module,
        "argv": ["{python}", "-m", "pytest", "-q", test_file],
        "timeout_seconds": 120,
        "inputs": [test_file],
        "reason": f"{test_file} tests it.",
    }
    return {"kind": "proposed-check", "text": f"{check['id']} for {module}: {check['reason']}", "data": check}
