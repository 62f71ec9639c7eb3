"""Makes a session's interpreter import the project from the Git worktree that it is started in.

A .pth file calls `choose` as Python starts, which may be as old as 3.6.
"""

import os
import sys

_VARIABLE = "CONCORDE_E2E_TREE"


def _enclosing_tree(project: str) -> "str | None":
    try:
        folder = os.getcwd()
        while folder not in ("/", project):
            link = os.path.join(folder, ".git")
            if os.path.isfile(link):
                with open(link, "rb") as file:
                    named = os.fsdecode(file.read()).partition(" ")[2].strip()
                if os.path.normpath(os.path.join(folder, named)).startswith(project + "/.git/worktrees/"):
                    return folder
            folder = os.path.dirname(folder)
    except OSError:
        return None
    return project if folder == project else None


def choose(project: str, roots: "list[str]") -> None:
    # A test may start Python in a temporary folder, and means the tree that the test came from.
    tree = os.environ[_VARIABLE] = _enclosing_tree(project) or os.environ.get(_VARIABLE, project)
    if tree != project:
        sys.path.extend(os.path.normpath(os.path.join(tree, root)) for root in roots)
