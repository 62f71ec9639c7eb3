"""`concorde task <action>`."""

import argparse
from pathlib import Path

from ..kernel.command import Parser, answer, seconds
from ..kernel.errors import Refusal
from ..kernel.files import Json, emit
from ..kernel.git import primary_of, worktree_of
from .closing import close_task
from .hook import main_hook
from .merging import merge_task
from .opening import open_task
from .showing import show_task

LOCK_WAIT_SECONDS = 300.0


def main(argv: list[str]) -> int:
    if argv[1:] == ["main-hook"]:
        return main_hook()
    return answer("Tasks (concorde task)", lambda: _command(argv[1:]))


def _command(words: list[str]) -> int:
    parser = Parser(prog="concorde task")
    actions = parser.add_subparsers(dest="action", required=True)

    opening = actions.add_parser("open")
    opening.add_argument("--goal", required=True)
    opening.add_argument("--modules", required=True)
    opening.set_defaults(
        act=lambda primary, given: open_task(primary, given.id, given.goal, given.modules.split(","), given.wait)
    )

    merging = actions.add_parser("merge")
    merging.add_argument("--resume", action="store_true")
    merging.add_argument("--abort", action="store_true")
    merging.set_defaults(act=_merge)

    closing = actions.add_parser("close")
    outcomes = closing.add_mutually_exclusive_group(required=True)
    for outcome in ("completed", "merged"):
        outcomes.add_argument(f"--{outcome}", dest="outcome", action="store_const", const=outcome)
    closing.add_argument("--note", default="")
    closing.set_defaults(
        act=lambda primary, given: close_task(primary, given.id, given.outcome, given.note.strip() or None, given.wait)
    )

    showing = actions.add_parser("show")
    showing.set_defaults(act=lambda primary, given: show_task(primary, given.id))

    for action in (opening, merging, closing, showing):
        action.add_argument("id")
    for action in (opening, merging, closing):
        action.add_argument("--wait", type=seconds, default=LOCK_WAIT_SECONDS)

    options = parser.parse_args(words)
    here = worktree_of(Path.cwd())
    primary = primary_of(here)
    if here != primary and options.action != "show":
        raise Refusal("not_primary", f"task {options.action} works only in the primary worktree, {primary}")
    emit(options.act(primary, options))
    return 0


def _merge(primary: Path, given: argparse.Namespace) -> Json:
    if given.resume and given.abort:
        raise Refusal("invalid_input", "give --resume or --abort, not both")
    return merge_task(primary, given.id, "resume" if given.resume else "abort" if given.abort else "merge", given.wait)
