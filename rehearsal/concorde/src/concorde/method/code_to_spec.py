"""`code_to_spec`: has a worker write each Module's Spec from its code's public names and docstrings."""

from ..execution.catalog import Context, Outcome
from ..kernel.files import Json, read_text
from ..spec import document, registry
from ..spec.validation import document_problems
from ..worker_harness.result import TEXT, list_of, record
from ..workflows.output import for_workflow
from .code import Source, is_product, read_source
from .workers import Assignment, admit_workers, ask

OUTPUT = record(promises={"type": "integer"}, open_questions=list_of(TEXT))


def run(context: Context) -> Outcome:
    admit_workers(context)
    root = context.worktree
    modules = registry.load(root)
    written, notes, promised = [], [], 0
    for module in (modules[name] for name in context.modules):
        sources = [read_source(root, path) for path in module.files if is_product(path)]
        promises = {subject: text for source in sources for subject, text in source.definitions.items()}
        questions = [f"What does {one.path} do? Reading it gave {one.problem}." for one in sources if one.problem]
        text = document.render(module.title, purpose_of(module, sources), promises, questions)
        output = _describe(context, module, text, {"promises": len(promises), "open_questions": questions})
        written.append(module.document)
        promised += output["promises"]
        notes += [
            {"kind": "open-question", "text": text, "data": {"module": module.id}} for text in output["open_questions"]
        ]
    summary = f"Described {', '.join(context.modules)}: {promised} promise(s), {len(notes)} open question(s)."
    return Outcome(summary, {"documents": written, "workflow": for_workflow(notes=notes)})


def _describe(context: Context, module: registry.Module, text: str, draft: Json) -> Json:
    def problems(_output: Json) -> list[str]:
        if found := document_problems(context.worktree, module):
            return found
        is_stub = document.sections(read_text(context.worktree / module.document))["Purpose"] == document.UNDESCRIBED
        return [f"{module.document} states no purpose"] if is_stub else []

    goal = f"Describe the code of {module.id} in its Spec."
    documents = {module.document: text}
    return ask(context, Assignment("code-to-spec", goal, [module.id], module.files, documents, draft, OUTPUT, problems))


def purpose_of(module: registry.Module, sources: list[Source]) -> str:
    outermost = sorted(sources, key=lambda one: (one.path.count("/"), not one.path.endswith("__init__.py")))
    summaries = (source.summary for source in outermost if source.summary)
    return next(summaries, f"It holds {len(module.files)} Python file(s) of {module.title}.")
