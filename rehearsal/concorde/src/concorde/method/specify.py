"""`specify`: repairs Spec documents from a review's findings. It neither reads nor writes code."""

from ..execution.catalog import Context, Outcome, blocked
from ..kernel.errors import Refusal
from ..kernel.files import Json, read_text
from ..spec import document, registry
from ..spec.validation import document_problems
from ..worker_harness.result import TEXT, record
from .workers import Assignment, admit_workers, ask

OUTPUT = record(summary=TEXT)


def run(context: Context) -> Outcome:
    admit_workers(context)
    if not context.options.intent.strip():
        raise Refusal("invalid_input", "--intent is empty")
    root = context.worktree
    registered = registry.load(root)
    modules = [registered[name] for name in context.modules]

    def problems(_output: Json) -> list[str]:
        return [problem for module in modules for problem in document_problems(root, module)]

    if found := problems({}):
        return blocked("specs_malformed", f"The Specs cannot be edited: {'; '.join(found)}.")

    edit = _ask if context.gate_word == "ask" else _repair
    before = {module.document: read_text(root / module.document) for module in modules}
    edited = {}
    for module in modules:
        text = before[module.document]
        for finding in [] if context.gate_word == "idle" else _findings(context.inputs, module.id):
            text = edit(text, finding)
        if text != before[module.document]:
            edited[module.document] = text

    goal = f"Edit the Specs to this end: {context.options.intent}"
    draft = {"summary": f"Changed {len(edited)} Spec document(s) of {len(modules)} Module(s)."}
    assignment = Assignment("specify", goal, context.modules, list(before), edited, draft, OUTPUT, problems)
    summary = ask(context, assignment)["summary"]
    changed = [module for module in modules if read_text(root / module.document) != before[module.document]]
    output = {
        "intent": context.options.intent,
        "summary": summary,
        "changed_documents": [module.document for module in changed],
        "affected_modules": [module.id for module in changed],
    }
    return Outcome(summary, output)


def _findings(inputs: list[Json], module: str) -> list[Json]:
    reviews = [review for result in inputs if result["name"] == "spec_panel" for review in result["output"]["modules"]]
    return [finding for review in reviews if review["module"] == module for finding in review["findings"]]


def _repair(text: str, finding: Json) -> str:
    if finding["kind"] == "undescribed":
        return document.with_purpose(text, finding["suggestion"])
    return document.with_promise(text, finding["subject"], finding["suggestion"])


def _ask(text: str, finding: Json) -> str:
    return document.with_question(text, f"{finding['detail']} What is intended?")
