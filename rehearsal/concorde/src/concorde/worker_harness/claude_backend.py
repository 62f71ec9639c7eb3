"""Workers on Claude Code: its command line, its environment, and what its events say."""

import json
import os
from pathlib import Path

from ..kernel.errors import link
from ..kernel.files import Json, write_json
from .backend import RoundOutcome, base_environment, copy_private
from .process import Ended
from .request import WorkerRequest
from .runs import RunPaths
from .transient import transient

ACTOR = "Claude Code process (claude -p)"
KEPT = ("subtype", "is_error", "num_turns", "total_cost_usd", "permission_denials", "modelUsage", "duration_api_ms")
TOKENS = {
    "tokens_in": "input_tokens",
    "tokens_out": "output_tokens",
    "tokens_cache_read": "cache_read_input_tokens",
    "tokens_cache_write": "cache_creation_input_tokens",
}


class ClaudeBackend:
    failure_code = "claude_failed"

    def tools(self, request: WorkerRequest) -> list[str]:
        return ["Read", *(["Edit", "Write"] if request.may_write() else [])]

    def prepare(self, request: WorkerRequest, paths: RunPaths, schema: Json) -> Path:
        source = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / ".credentials.json"
        copy_private(request.credentials or source, paths.config / ".credentials.json")
        # Concorde turns the permission checks off, which Claude Code refuses to root. These rules work for anyone.
        settings = paths.control / "settings.json"
        write_json(settings, {"permissions": {"allow": self.tools(request)}})
        return settings

    def environment(self, paths: RunPaths) -> dict[str, str]:
        return {
            **base_environment(paths, ["ANTHROPIC_API_KEY"]),
            "CLAUDE_CONFIG_DIR": str(paths.config),
            "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def command(self, request: WorkerRequest, paths: RunPaths, schema: Json, session: str | None) -> list[str]:
        return [
            request.claude or os.environ.get("CONCORDE_CLAUDE") or "claude",
            *("-p", "--settings", str(paths.control / "settings.json"), "--tools", ",".join(self.tools(request))),
            *("--json-schema", json.dumps(schema), "--output-format", "stream-json", "--verbose"),
            *("--permission-mode", "default", "--strict-mcp-config", "--max-turns", str(request.max_turns)),
            *(("--max-budget-usd", str(request.max_budget_usd)) if request.max_budget_usd else ()),
            *(("--model", request.local_model) if request.local_model else ()),
            *(("--effort", request.reasoning) if request.reasoning else ()),
            *(("--resume", session) if session else ()),
        ]

    def session(self, event: Json) -> str | None:
        return event.get("session_id")

    def tool_calls(self, event: Json) -> list[tuple[str, Json]]:
        blocks = event["message"]["content"] if event.get("type") == "assistant" else []
        return [(block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"]

    def conclude(self, ended: Ended) -> RoundOutcome:
        stderr = f"; standard error ends with: {ended.stderr_tail}" if ended.stderr_tail else ""
        last = next((event for event in reversed(ended.events) if event.get("type") == "result"), None)
        if last is None:
            detail = f"Claude Code printed no result: exit code {ended.exit}{stderr}"
            return RoundOutcome(None, {}, {}, link("component", ACTOR, "no_result_envelope", detail, "environment"))
        usage = {field: last.get("usage", {}).get(name) for field, name in TOKENS.items()}
        outcome = RoundOutcome(
            last.get("structured_output"),
            {**usage, "cost_usd": last.get("total_cost_usd"), "turns": last.get("num_turns")},
            {"claude": {name: last.get(name) for name in KEPT}},
        )
        subtype, text = last["subtype"], last.get("result")
        if subtype == "success" and not last.get("is_error"):
            return outcome

        # The product reads the provider's message out of this detail, so its labels are Concorde's.
        detail = f"Claude Code ended with subtype {subtype}, is_error {last.get('is_error')}, exit code {ended.exit}"
        detail += f"; its final text: {text[-2000:]}" if text else ""
        detail += f"; errors: {json.dumps(last['errors'])}" if last.get("errors") else ""
        reason = "exhausted" if subtype in ("error_max_turns", "error_max_budget_usd") else "environment"
        failure = link("component", ACTOR, f"claude_{subtype}", detail + stderr, reason)
        return outcome._replace(failure=failure, transient=text if transient(text) else None)

    def transcript(self, paths: RunPaths, session: str) -> Path | None:
        return min(paths.config.glob(f"projects/*/{session}.jsonl"), default=None)
