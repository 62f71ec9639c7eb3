"""`spec_panel`: reviews Specs against the code that they describe."""

from pathlib import Path

from ..execution.catalog import Context, Outcome, blocked, stopped
from ..kernel.errors import Refusal, caused_by
from ..kernel.files import Json, read_text
from ..spec import document, registry
from ..spec.validation import document_problems
from ..worker_harness.result import TEXT, list_of, optional, record
from ..workflows.output import for_workflow
from .code import is_product, read_source
from .code_to_spec import purpose_of
from .panel import convene
from .workers import Assignment, admit_workers

REVIEWERS = ("2", "3", "4", "5")
KINDS = ["unpromised", "unimplemented", "undescribed"]
FINDING = record(kind={"enum": KINDS}, severity=TEXT, subject=TEXT, detail=TEXT, suggestion=optional(TEXT))
OUTPUT = record(findings=list_of(FINDING))


def run(context: Context) -> Outcome:
    admit_workers(context)
    reviewers = context.options.reviewers or REVIEWERS[0]
    if reviewers not in REVIEWERS:
        raise Refusal("invalid_input", f"--reviewers is one of {', '.join(REVIEWERS)}, got {reviewers!r}")
    root = context.worktree
    registered = registry.load(root)
    modules = [registered[name] for name in context.modules or registered]
    problems = [problem for module in modules for problem in document_problems(root, module)]
    if context.gate_word == "incomplete":
        problems.append("the gate spec_panel is set to incomplete")
    if problems:
        detail = f"The Specs cannot be reviewed: {'; '.join(problems)}."
        return blocked("panel_incomplete", detail, {"verdict": "incomplete", "modules": []})

    reviews, failures = [], []
    for module in modules:
        try:
            reviews.append(_review(context, module, int(reviewers)))
        except Refusal as failure:
            failures.append(failure)
            reviews.append({"module": module.id, "outcome": "incomplete", "findings": []})
    if failures:
        detail = (
            f"The panel of {len(failures)} of {len(modules)} Module(s) is incomplete: {' '.join(map(str, failures))}"
        )
        error = caused_by("panel_incomplete", detail, context.actor(), failures)
        return stopped(error, {"verdict": "incomplete", "modules": reviews})

    count = sum(len(review["findings"]) for review in reviews)
    verdict = "changes_required" if count else "accepted"
    summary = f"Reviewed {len(modules)} Module(s): {verdict}, with {count} finding(s)."
    note = {"kind": "review", "text": summary, "data": {"verdict": verdict}}
    return Outcome(summary, {"verdict": verdict, "modules": reviews, "workflow": for_workflow(notes=[note])})


def _review(context: Context, module: registry.Module, reviewers: int) -> Json:
    """What any reviewer found, each finding once."""
    goal = f"Review the Spec of {module.id} against its code."
    draft = {"findings": _findings(context.worktree, module)}
    readable = [module.document, *module.files]
    assignment = Assignment("review-spec", goal, [module.id], readable, {}, draft, OUTPUT, lambda _output: [])
    outputs = convene(context, assignment, reviewers)
    findings = list({(one["kind"], one["subject"]): one for output in outputs for one in output["findings"]}.values())
    return {"module": module.id, "outcome": "changes_required" if findings else "accepted", "findings": findings}


def _findings(root: Path, module: registry.Module) -> list[Json]:
    text = read_text(root / module.document)
    promised = document.promised_subjects(text)
    sources = [read_source(root, path) for path in module.files if is_product(path)]
    defined = {subject: promise for source in sources for subject, promise in source.definitions.items()}
    findings = [
        *(
            _finding("unpromised", subject, "has no promise", defined[subject])
            for subject in sorted(set(defined) - promised)
        ),
        *(
            _finding("unimplemented", subject, "is not in the code", None)
            for subject in sorted(promised - set(defined))
        ),
    ]
    if document.sections(text)["Purpose"] in ("", document.UNDESCRIBED):
        findings.append(_finding("undescribed", module.id, "states no purpose", purpose_of(module, sources)))
    return findings


def _finding(kind: str, subject: str, fault: str, suggestion: str | None) -> Json:
    """The suggestion is the text that the Spec lacks, since `specify` may not read the code."""
    detail = f"{subject} {fault}."
    return {"kind": kind, "severity": "blocking", "subject": subject, "detail": detail, "suggestion": suggestion}
