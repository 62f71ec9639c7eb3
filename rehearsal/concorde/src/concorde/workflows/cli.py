"""`concorde workflow step` and `concorde workflow report`."""

from pathlib import Path

from ..execution import binding
from ..kernel.command import Parser, answer, seconds
from ..kernel.files import emit
from ..kernel.git import worktree_of
from . import request
from .catalog import MODES, WORKFLOWS
from .report import save_report
from .step import take_step

EXIT_STATUS = {"finished": 0, "lost": 1, "refused": 1, "running": 3}


class RequestParser(Parser):
    code = "invalid_request"


def main(argv: list[str]) -> int:
    return answer("Workflows (concorde workflow)", lambda: _command(argv[1:]))


def _command(words: list[str]) -> int:
    parser = RequestParser(prog="concorde workflow")
    actions = parser.add_subparsers(dest="action", required=True)
    step = actions.add_parser("step")
    step.add_argument("--json", required=True)
    step.add_argument("--wait", type=seconds, default=100.0)
    report = actions.add_parser("report")
    report.add_argument("--workflow", choices=WORKFLOWS)
    report.add_argument("--mode", choices=MODES)
    report.add_argument("--lost", action="append", default=[])
    options = parser.parse_args(words)

    if options.action == "step":
        asked = request.parse(options.json)
        outcome = take_step(binding.require(worktree_of(Path.cwd())), asked, options.wait)
        emit(outcome)
        return EXIT_STATUS[outcome["state"]]

    result = save_report(binding.require(worktree_of(Path.cwd())), options.workflow, options.mode, options.lost)
    emit(result)
    return 0 if result["status"] == "ok" else 1
