"""`concorde build`: renders generated/, and records which sources it was rendered from."""

import json
import shutil
from pathlib import Path

from ..kernel.command import Parser, answer_in_envelope
from ..kernel.errors import Refusal
from ..kernel.files import PACKAGE, Json, digest, read_json, read_text, to_text, write_json, write_text
from ..workflows.catalog import WORKFLOWS, Workflow

SOURCES = ("concorde.json", "src", "scripts", "prompts")
GENERATED = PACKAGE / "generated"
MANIFEST = "generated/build-manifest.json"


class BuildError(Refusal):
    pass


def main(argv: list[str]) -> int:
    return answer_in_envelope("build", lambda: _build(argv[1:]))


def verify_fresh(project_root: str | Path) -> None:
    """Raises unless the checkout was built from its sources as they are now. It writes nothing."""
    root = Path(project_root)
    if read_json(root / MANIFEST) != _manifest(root):
        detail = f"{root / 'generated'} is missing or older than its sources; run `python3 scripts/concorde.py build`"
        raise BuildError("stale_build", detail)


def _build(words: list[str]) -> Json:
    Parser(prog="concorde build").parse_args(words)
    outputs = {f"guidance/{path.name}": read_text(path) for path in sorted((PACKAGE / "prompts").glob("*.md"))}
    for name, workflow in WORKFLOWS.items():
        outputs[f"workflows/claude/concorde-{name}.js"] = _script(name, workflow)
    shutil.rmtree(GENERATED, ignore_errors=True)
    for path, text in outputs.items():
        write_text(GENERATED / path, text)
    write_json(PACKAGE / MANIFEST, _manifest(PACKAGE))
    return {"files": [f"generated/{path}" for path in outputs]}


def _script(name: str, workflow: Workflow) -> str:
    meta = {"name": f"concorde-{name}", "description": workflow.description}
    source = PACKAGE / "src/concorde"
    return "\n".join(
        [
            f"export const meta = {to_text(meta)}",
            f"const WORKFLOW = {json.dumps(name)};\n",
            read_text(source / "workflows/adapter.js.in"),
            read_text(source / workflow.procedure),
        ]
    )


def _manifest(root: Path) -> Json:
    return {"schema_version": 1, "sources": _digests(root, SOURCES), "outputs": _digests(root, ("generated",))}


def _digests(root: Path, names: tuple[str, ...]) -> dict[str, str]:
    def counts(path: Path) -> bool:
        return path.is_file() and path != root / MANIFEST and path.parent.name not in ("__pycache__", "scenarios")

    paths = [path for name in names for path in (root / name, *(root / name).rglob("*")) if counts(path)]
    return {str(path.relative_to(root)): digest(path.read_bytes()) for path in sorted(paths)}
