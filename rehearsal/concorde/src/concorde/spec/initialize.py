"""`concorde init`: proposes a project's first Spec, then applies exactly that proposal."""

import json
from pathlib import Path

from ..kernel.command import Parser, answer_in_envelope
from ..kernel.errors import Refusal
from ..kernel.files import Json, digest, read_json, to_text, write_text
from ..kernel.git import worktree_of
from ..kernel.seams import gate
from . import document, registry

ROOT_MODULE = "module.project"
ROOT_DOCUMENT = "specs/project/module.md"


def main(argv: list[str]) -> int:
    return answer_in_envelope("init", lambda: _command(argv[1:]))


def _command(words: list[str]) -> Json:
    parser = Parser(prog="concorde init")
    parser.code = "invalid_input"
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--propose", action="store_true")
    action.add_argument("--apply", action="store_true")
    for flag in ("--name", "--python", "--proposal"):
        parser.add_argument(flag)
    options = parser.parse_args(words)
    root = worktree_of(Path.cwd())
    if options.propose:
        if not (options.name or "").strip():
            parser.error("--propose needs --name")
        return _propose(root, options.name, options.python)
    if not options.proposal:
        parser.error("--apply needs --proposal")
    gate("init-apply")
    applied = _apply(root, root / options.proposal)
    gate("init-apply-done")
    return applied


def _propose(root: Path, name: str, python: str | None) -> Json:
    if (root / registry.CONFIG).exists():
        raise Refusal("already_initialized", f"{root / registry.CONFIG} exists")
    files = _first_files(name, python)
    proposal = {
        "action": "initialize",
        "name": name,
        "python": python,
        "files": [{"path": path, "content": text} for path, text in files.items()],
    }
    return {"status": "proposed", "proposal": proposal, "proposal_digest": _digest(proposal)}


def _apply(root: Path, path: Path) -> Json:
    saved = read_json(path)
    if saved is None:
        raise Refusal("invalid_input", f"{path} is missing or is no JSON object")
    proposal = saved.get("proposal")
    if not isinstance(proposal, dict) or "proposal_digest" not in saved:
        raise Refusal("invalid_proposal", f"{path} must be the result of `init --propose`, with its proposal_digest")
    files = _first_files(str(proposal.get("name")), proposal.get("python"))
    expected = [{"path": name, "content": text} for name, text in files.items()]
    if saved["proposal_digest"] != _digest(proposal) or proposal.get("files") != expected:
        raise Refusal("invalid_proposal", f"{path} is not what `init --propose` printed")
    if present := [name for name in files if (root / name).exists()]:
        raise Refusal("stale_proposal", f"init replaces nothing, and {root} already has {', '.join(present)}")
    for name, text in files.items():
        write_text(root / name, text)
    return {"action": "initialize", "status": "applied", "files": list(files)}


def _first_files(name: str, python: str | None) -> dict[str, str]:
    # The configuration marks a project as initialized, so it comes last.
    return {
        ROOT_DOCUMENT: document.stub(name),
        **registry.render([registry.Module(ROOT_MODULE, name, None, ROOT_DOCUMENT, [], [])]),
        registry.CONFIG: to_text({"schema_version": 1, "registry": registry.REGISTRY, "python": python}),
    }


def _digest(proposal: Json) -> str:
    return digest(json.dumps(proposal, sort_keys=True).encode())
