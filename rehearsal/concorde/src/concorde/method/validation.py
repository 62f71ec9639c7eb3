"""`task-validation`: whether the workspace can be delivered."""

from ..execution import binding, checks
from ..execution.catalog import Context, Outcome, blocked
from ..kernel.errors import Refusal
from ..kernel.files import read_json
from ..kernel.git import git
from ..spec.registry import CONFIG, load
from ..spec.validation import structural_problems
from ..workflows.output import for_workflow


def run(context: Context) -> Outcome:
    problems = obstacles(context)
    output = {"ready": not problems, "problems": problems, "workflow": for_workflow(data={"ready": not problems})}
    if problems:
        return blocked("not_deliverable", f"The workspace cannot be delivered: {'; '.join(problems)}.", output)
    return Outcome("The Specs are well formed and no configured check fails.", output)


def obstacles(context: Context) -> list[str]:
    """What stands in the way of a delivery: broken Specs, or else failing checks."""
    root = context.worktree
    config = read_json(root / CONFIG)
    if config is None:
        return [f"{CONFIG} is missing or is no JSON object"]
    if problems := structural_problems(root):
        return problems
    for module in _checked_modules(context):
        try:
            problems += checks.failures(root, module, config.get("python"), context.folder / "checks")
        except Refusal as refusal:
            problems.append(f"{refusal.code}: {refusal}")
    return problems


def _checked_modules(context: Context) -> list[str]:
    """Those of the task, those whose files it changed, and all that use one of them."""
    root = context.worktree
    if not (root / checks.FOLDER).exists():
        return []
    changed = set(git(root, "diff", "--name-only", "-z", binding.require(root).base_commit, "--").split("\0"))
    modules = load(root).values()
    chosen = {*context.modules, *(one.id for one in modules if changed.intersection([one.document, *one.files]))}
    while users := {one.id for one in modules if chosen.intersection(one.uses)} - chosen:
        chosen |= users
    return sorted(chosen)
