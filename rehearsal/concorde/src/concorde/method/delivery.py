"""`delivery`: commits the workspace's work on its branch."""

from ..coordination.state import deliveries, delivery_subject
from ..execution import binding
from ..execution.catalog import Context, Outcome, blocked
from ..kernel.git import git, is_dirty
from .validation import obstacles


def run(context: Context) -> Outcome:
    root = context.worktree
    bound = binding.require(root)
    if not is_dirty(root):
        head = git(root, "rev-parse", "HEAD")
        if head in deliveries(root, bound.workspace, bound.base_commit, head):
            return Outcome(f"{bound.workspace} was already delivered as {head}.", {"commit": head, "recovered": True})
        if not git(root, "diff", "--name-only", bound.base_commit, head, "--"):
            return blocked("nothing_to_deliver", f"{bound.workspace} has changed nothing since {bound.base_commit}.")
    if problems := obstacles(context):
        return blocked("not_ready", f"{bound.workspace} is not ready: {'; '.join(problems)}.")
    git(root, "add", "-A")
    # The work may all be committed already; the delivery is still a commit of its own.
    git(root, "commit", "-q", "--allow-empty", "-m", delivery_subject(bound.workspace))
    commit = git(root, "rev-parse", "HEAD")
    return Outcome(f"Delivered {bound.workspace} as {commit}.", {"commit": commit, "recovered": False})
