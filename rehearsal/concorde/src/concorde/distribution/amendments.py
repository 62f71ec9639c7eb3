"""Concorde's share of the files that belong to the project. Everything else in them is kept."""

from pathlib import Path

from ..kernel.errors import Refusal
from ..kernel.files import Json, read_json, read_text, to_text
from ..workflows.catalog import WORKFLOWS

COMMAND = ".concorde/bin/concorde"
PERMISSIONS = [
    *(f"Workflow(concorde-{name})" for name in WORKFLOWS),
    "mcp__concorde__workflow_step",
    f"Bash({COMMAND} workflow report:*)",
]
HOOK = {
    "event": "SessionStart",
    "matcher": "startup|resume|compact",
    "command": f'"$CLAUDE_PROJECT_DIR"/{COMMAND} task main-hook',
}
IGNORED = [
    *(f".concorde/{name}/" for name in ("framework", "tools", "runs", "tasks", "history", "lobby", "unbound", "locks")),
    ".concorde/workspace.json",
    ".claude/worktrees/",
]
BLOCK_START = "<!-- concorde:start -->"
BLOCK_END = "<!-- concorde:end -->"


def amended(project: Path, guidance: str) -> dict[str, str]:
    """The new text of each amended file. Nothing is written, so a refusal leaves the project as it was."""
    return {
        ".gitignore": _with_ignore_lines(_text(project / ".gitignore")),
        "CLAUDE.md": _with_block(_text(project / "CLAUDE.md"), guidance),
        ".mcp.json": to_text(_with_server(project / ".mcp.json")),
        ".claude/settings.json": to_text(_settings(project / ".claude/settings.json")),
    }


def _text(path: Path) -> str:
    text = read_text(path) if path.exists() else ""
    return text + "\n" if text and not text.endswith("\n") else text


def _with_ignore_lines(text: str) -> str:
    present = text.splitlines()
    return text + "".join(f"{line}\n" for line in IGNORED if line not in present)


def _with_block(text: str, guidance: str) -> str:
    block = f"{BLOCK_START}\n{guidance}{BLOCK_END}"
    before, _, rest = text.partition(BLOCK_START)
    _, ended, after = rest.partition(BLOCK_END)
    if ended:
        return before + block + after
    return f"{text}\n{block}\n" if text else f"{block}\n"


def _with_server(path: Path) -> Json:
    config = read_json(path) if path.exists() else {}
    if config is None or not isinstance(config.setdefault("mcpServers", {}), dict):
        raise Refusal("mcp_config_invalid", f"{path} must be a JSON object whose mcpServers is an object")
    config["mcpServers"]["concorde"] = {"command": COMMAND, "args": ["project-mcp"]}
    return config


def _settings(path: Path) -> Json:
    settings = read_json(path) if path.exists() else {}
    if (
        settings is None
        or not isinstance(permissions := settings.setdefault("permissions", {}), dict)
        or not isinstance(allowed := permissions.setdefault("allow", []), list)
    ):
        raise Refusal("settings_invalid", f"{path} must be a JSON object whose permissions.allow is a list")
    allowed.extend([rule for rule in PERMISSIONS if rule not in allowed])
    hooks = settings.setdefault("hooks", {})
    if not isinstance(hooks, dict) or not all(isinstance(groups, list) for groups in hooks.values()):
        raise Refusal("settings_invalid", f"the hooks of {path} must be an object of lists")
    group = {"matcher": HOOK["matcher"], "hooks": [{"type": "command", "command": HOOK["command"], "timeout": 20}]}
    if group not in hooks.setdefault(HOOK["event"], []):
        hooks[HOOK["event"]].append(group)
    return settings
