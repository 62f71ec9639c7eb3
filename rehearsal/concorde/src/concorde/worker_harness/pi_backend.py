"""Workers on pi: its command line, its environment, and what its events say."""

import json
import os
import shutil
from pathlib import Path

from ..kernel.errors import Refusal, link
from ..kernel.files import Json, read_text, write_json, write_text
from .backend import RoundOutcome, base_environment, copy_private
from .process import Ended
from .request import WorkerRequest
from .runs import RunPaths
from .transient import transient

ACTOR = "pi process (pi -p)"
RESULT_TOOL = "concorde_result"
LIMIT_ENTRY = "concorde-limit"
TOKENS = {
    "tokens_in": "input",
    "tokens_out": "output",
    "tokens_cache_read": "cacheRead",
    "tokens_cache_write": "cacheWrite",
}


def prerequisites(request: WorkerRequest, worktree: Path, primary: Path | None = None) -> tuple[Json, list[str]]:
    """The programs that a pi worker needs, and a sentence for each that is missing. Here that is pi alone."""
    name = request.pi or os.environ.get("CONCORDE_PI") or "pi"
    found = shutil.which(name)
    missing = [] if found else [f"there is no program {name!r}; install pi, or name it in CONCORDE_PI"]
    return {"pi": found or name}, missing


class PiBackend:
    failure_code = "pi_failed"

    def tools(self, request: WorkerRequest) -> list[str]:
        return ["read", "ls", *(["edit", "write"] if request.may_write() else []), RESULT_TOOL]

    def prepare(self, request: WorkerRequest, paths: RunPaths, schema: Json) -> Path:
        programs, missing = prerequisites(request, request.worktree)
        if missing:
            raise Refusal("pi_runtime_missing", f"pi cannot run here: {'; '.join(missing)}", "environment")
        self.program: str = programs["pi"]
        source = request.pi_config or Path(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent").expanduser()
        for name in ("auth.json", "models.json"):
            copy_private(source / name, paths.config / name)
        write_json(paths.config / "settings.json", {"defaultProjectTrust": "never"})
        (paths.config / "sessions").mkdir()
        policy = {"resultSchema": schema, "limits": {"turns": request.max_turns, "budget": request.max_budget_usd}}
        extension = paths.control / "permission.ts"
        template = read_text(Path(__file__).with_name("pi_extension.ts.in"))
        write_text(extension, f"const POLICY = {json.dumps(policy)};\n{template}")
        return extension

    def environment(self, paths: RunPaths) -> dict[str, str]:
        return {
            **base_environment(paths, [name for name in os.environ if name.endswith("_API_KEY")]),
            "CLAUDE_CODE_TMPDIR": str(paths.tmp),
            "PI_CODING_AGENT_DIR": str(paths.config),
            "PI_OFFLINE": "1",
            "PI_SKIP_VERSION_CHECK": "1",
            "PI_TELEMETRY": "0",
        }

    def command(self, request: WorkerRequest, paths: RunPaths, schema: Json, session: str | None) -> list[str]:
        return [
            *(self.program, "-p", "--mode", "json", "--no-extensions", "-e", str(paths.control / "permission.ts")),
            *("--no-context-files", "--no-skills", "--no-prompt-templates", "--tools", ",".join(self.tools(request))),
            *("--session-dir", str(paths.config / "sessions"), "--session-id", session or paths.run_id),
            *(("--model", request.local_model) if request.local_model else ()),
            *(("--thinking", request.reasoning) if request.reasoning else ()),
        ]

    def session(self, event: Json) -> str | None:
        return event.get("id") if event.get("type") == "session" else None

    def tool_calls(self, event: Json) -> list[tuple[str, Json]]:
        return [(event["toolName"], event.get("args") or {})] if event.get("type") == "tool_execution_start" else []

    def conclude(self, ended: Ended) -> RoundOutcome:
        def events(kind: str) -> list[Json]:
            return [event for event in ended.events if event.get("type") == kind]

        answers = [one["message"] for one in events("message_end") if one["message"]["role"] == "assistant"]
        results = [one for one in events("tool_execution_end") if one["toolName"] == RESULT_TOOL and not one["isError"]]
        limits = [one["entry"] for one in events("entry_appended") if one["entry"].get("customType") == LIMIT_ENTRY]
        last = answers[-1] if answers else {}
        reason, message = last.get("stopReason"), last.get("errorMessage")
        turns = len(events("turn_end"))
        cost = round(sum(answer["usage"]["cost"]["total"] for answer in answers), 6)
        used = {field: sum(answer["usage"][name] for answer in answers) for field, name in TOKENS.items()}
        outcome = RoundOutcome(
            results[-1]["result"].get("details") if results else None,
            {**({**used, "cost_usd": cost} if answers else {}), "turns": turns},
            {"pi": {"stop_reason": reason, "turns": turns, "cost": cost}},
        )

        # The product reads the provider's message out of this detail, so its labels are Concorde's.
        facts = f"exit code {ended.exit}, {turns} turn(s), reported cost {cost}, last stop reason {reason or '(none)'}"
        facts += f", error message: {message[-2000:]}" if message else ""
        facts += f"; standard error ends with: {ended.stderr_tail}" if ended.stderr_tail else ""
        if limits:
            detail = "the round reached its {limit} limit, with {value} of {maximum}".format(**limits[-1]["data"])
            failure = link("component", ACTOR, "pi_limit_reached", f"{detail}; {facts}", "exhausted")
            return outcome._replace(failure=failure)
        if outcome.result is None and (ended.exit != 0 or not events("session") or reason in ("error", "aborted")):
            failure = link("component", ACTOR, "pi_error", f"pi gave no result: {facts}", "environment")
            may_pass = reason == "error" and transient(message)
            return outcome._replace(failure=failure, transient=message if may_pass else None)
        return outcome

    def transcript(self, paths: RunPaths, session: str) -> Path | None:
        return max(paths.config.glob(f"sessions/*_{session}.jsonl"), default=None)
