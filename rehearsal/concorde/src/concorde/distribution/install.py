"""The installer: copies the built checkout into a project, and writes the receipt last."""

import shutil
import sys
from pathlib import Path

from ..kernel import locks
from ..kernel.command import Parser, answer
from ..kernel.errors import Refusal
from ..kernel.files import PACKAGE, Json, emit, read_json, read_text, write_json, write_text
from ..kernel.git import commit_of, git, is_dirty
from ..kernel.seams import gate, journal
from . import parts
from .amendments import COMMAND, HOOK, PERMISSIONS, amended
from .build import GENERATED, verify_fresh

FRAMEWORK = ".concorde/framework"
# Files that hold the project's data once they exist, so a later install leaves them alone.
DEFAULTS = {".concorde/issues/.gitignore": "*.tmp\n"}


def main(argv: list[str]) -> int:
    journal(["install", *argv])
    return answer("Distribution (installer)", lambda: _command(argv))


def _command(argv: list[str]) -> int:
    parser = Parser(prog="install-concorde.py")
    parser.add_argument("project", type=Path)
    parser.add_argument("--without-d2", action="store_true", help="accepted; the stand-in never installs d2")
    parser.add_argument("--develop", action="store_true", help="adds the guidance for reporting Concorde's defects")
    options = parser.parse_args(argv)
    project = options.project.resolve()
    gate("install")
    try:
        emit(_install(project, options.develop))
    except OSError as error:
        raise Refusal("install_failed", f"installing into {project} failed: {error}", "environment") from error
    return 0


def _install(project: Path, develop: bool) -> Json:
    if not project.is_dir() or project == PACKAGE:
        raise Refusal("invalid_project", f"{project} must be a folder, and not the Concorde checkout itself")
    if develop:
        _require_develop_source()
    verify_fresh(PACKAGE)
    _require_idle(project)
    amendments = amended(project, read_text(GENERATED / "guidance/claude-md.md"))
    owned = _owned_files(develop)

    _copy_framework(project / FRAMEWORK)
    for path, text in owned.items():
        write_text(project / path, text, mode=0o755 if path == COMMAND else None)
    for path, text in DEFAULTS.items():
        if not (project / path).exists():
            write_text(project / path, text)
    for path, text in amendments.items():
        # Resolved, because CLAUDE.md is often a link to another file of the project.
        write_text((project / path).resolve(), text)
    receipt = _receipt(sorted([*owned, *DEFAULTS]), list(amendments), develop)
    write_json(project / ".concorde/install.json", receipt)
    return receipt


def _require_develop_source() -> None:
    if not (PACKAGE / ".git").exists():
        raise Refusal("develop_source_not_repository", f"{PACKAGE} is not the root of a Git repository")
    if not (PACKAGE / ".git").is_dir():
        raise Refusal("develop_source_not_primary", f"{PACKAGE} is a linked worktree")
    if not git(PACKAGE, "branch", "--show-current"):
        raise Refusal("develop_source_detached", f"{PACKAGE} is on no branch")
    if is_dirty(PACKAGE):
        raise Refusal("develop_source_dirty", f"{PACKAGE} has uncommitted changes")


def _require_idle(project: Path) -> None:
    alive = sorted(path.stem for path in (project / ".concorde/locks/runs").glob("*.lock") if locks.is_held(path))
    if alive:
        raise Refusal("concorde_busy", f"the installed Concorde is still running {', '.join(alive)}", "decision")


def _owned_files(develop: bool) -> dict[str, str]:
    guidance = ["skill.md", "develop.md"] if develop else ["skill.md"]
    return {
        COMMAND: read_text(Path(__file__).with_name("launcher.sh")),
        ".claude/skills/concorde/SKILL.md": "".join(read_text(GENERATED / "guidance" / name) for name in guidance),
        **{f".claude/workflows/{path.name}": read_text(path) for path in (GENERATED / "workflows/claude").glob("*.js")},
    }


def _copy_framework(framework: Path) -> None:
    if framework.exists():
        shutil.rmtree(framework)
    left_out = shutil.ignore_patterns("__pycache__", "e2e")
    for folder in ("src", "scripts", "prompts", "generated"):
        shutil.copytree(PACKAGE / folder, framework / folder, ignore=left_out)
    shutil.copyfile(PACKAGE / "concorde.json", framework / "concorde.json")
    # With no dependencies to install, a link to the interpreter is all the environment that is needed.
    (framework / "python/bin").mkdir(parents=True)
    (framework / "python/bin/python").symlink_to(Path(sys.executable).resolve())


def _receipt(files: list[str], amended_files: list[str], develop: bool) -> Json:
    descriptor = read_json(PACKAGE / "concorde.json")
    if descriptor is None:
        raise Refusal("install_failed", f"{PACKAGE / 'concorde.json'} is no JSON object")
    return {
        "version": descriptor["version"],
        "parts": dict.fromkeys(sorted(parts.installed()), descriptor["version"]),
        "source": str(PACKAGE),
        "mode": "develop" if develop else "normal",
        "source_commit": commit_of(PACKAGE),
        "framework": FRAMEWORK,
        "command": COMMAND,
        "python": {
            "environment": f"{FRAMEWORK}/python",
            "requirement": descriptor["runtime"]["python"],
            "base": str(Path(sys.executable).resolve()),
            "version": sys.version.split()[0],
        },
        "dependencies": None,
        "tools": {},
        "pi_runtime": False,
        "files": files,
        "defaults": list(DEFAULTS),
        "amended": amended_files,
        "permissions": PERMISSIONS,
        "hooks": [HOOK],
    }
