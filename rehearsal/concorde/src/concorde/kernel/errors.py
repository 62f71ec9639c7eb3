"""Refusals, and the error links that they are printed as."""

import traceback
from collections.abc import Sequence
from pathlib import Path

from .files import Json

EXPLANATIONS = {
    "input": "Only the caller can correct what was asked.",
    "decision": "What happens next is for the level above to decide.",
    "environment": "The cause lies outside Concorde.",
    "exhausted": "The time, rounds or money allowed ran out.",
    "permission": "It would take more than was granted.",
    "scope": "It lies outside the task.",
    "capability": "Nothing at this level can mend it.",
}


def link(level: str, actor: str, code: str, detail: str, reason: str, causes: Sequence[Json] = ()) -> Json:
    return {
        "level": level,
        "actor": actor,
        "code": code,
        "detail": detail,
        "evidence": [],
        "attempts": [],
        "unhandled": {"reason": reason, "explanation": EXPLANATIONS[reason]},
        "options": [],
        "recommendation": "",
        "causes": list(causes),
    }


class Refusal(Exception):
    def __init__(self, code: str, detail: str, reason: str = "input", causes: Sequence[Json] = ()) -> None:
        super().__init__(detail)
        self.code = code
        self.reason = reason
        self.causes = causes
        self.evidence: list[Json] = []

    def link(self, actor: str, level: str = "component") -> Json:
        return {**link(level, actor, self.code, str(self), self.reason, self.causes), "evidence": self.evidence}


def crash(error: Exception, file: Path) -> Refusal:
    """The refusal for an exception that nobody foresaw. Its traceback is written to the file."""
    file.write_text("".join(traceback.format_exception(error)), encoding="utf-8")
    place = traceback.extract_tb(error.__traceback__)[-1]
    refusal = Refusal("unexpected_error", f"{type(error).__name__}: {error}", "capability")
    refusal.evidence = [
        {"kind": "traceback", "ref": str(file), "detail": ""},
        {"kind": "raised-at", "ref": f"{place.filename}:{place.lineno}", "detail": place.name},
    ]
    return refusal


class UsageError(Refusal):
    """A malformed command line or request."""


class Blocked(Refusal):
    """It ends a run `blocked` rather than `failed`."""


def caused_by(code: str, detail: str, actor: str, causes: Sequence[Refusal]) -> Refusal:
    """An Operation's refusal for several of its own. It is blocked only if they all are."""
    kind = Blocked if all(isinstance(cause, Blocked) for cause in causes) else Refusal
    return kind(code, detail, "decision", [cause.link(actor, "operation") for cause in causes])
