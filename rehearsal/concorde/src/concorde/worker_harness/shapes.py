"""The shapes of the worker configuration and of the model map."""

import re
from collections.abc import Callable, Mapping
from typing import Any

# Given a value and its place in the file, raises ValueError if the value is wrong.
Shape = Callable[[Any, str], None]

MODEL_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")
CLAUDE_LEVELS = ("low", "medium", "high", "xhigh", "max")
LEVELS = {"pi": ("off", "minimal", *CLAUDE_LEVELS), "claude": CLAUDE_LEVELS}


def _expect(wanted: str, holds: Callable[[Any], object]) -> Shape:
    def check(value: Any, place: str) -> None:
        if not holds(value):
            raise ValueError(f"{place or 'the file'} must be {wanted}, got {value!r}")

    return check


def _one_of(*choices: object) -> Shape:
    return _expect(" or ".join(map(repr, choices)), lambda value: value in choices and not isinstance(value, bool))


def _at_least(least: float, *kinds: type) -> Shape:
    wanted = f"a {'number' if float in kinds else 'whole number'} of at least {least}"
    return _expect(wanted, lambda value: type(value) in kinds and value >= least)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value != "" and value == value.strip() and value.isprintable()


def _table(item: Shape, *, of_models: bool = False, filled: bool = False) -> Shape:
    def check(value: Any, place: str) -> None:
        (FILLED_OBJECT if filled else OBJECT)(value, place)
        for name, child in value.items():
            if of_models and not MODEL_NAME.fullmatch(name):
                raise ValueError(f"{place} names the model {name!r}; a name must match {MODEL_NAME.pattern}")
            item(child, f"{place}.{name}")

    return check


def _record(fields: Mapping[str, Shape], *required: str, filled: bool = False) -> Shape:
    def check(value: Any, place: str) -> None:
        (FILLED_OBJECT if filled else OBJECT)(value, place)
        prefix = f"{place}." if place else ""
        for name in required:
            if name not in value:
                raise ValueError(f"{prefix}{name} is missing")
        for name, child in value.items():
            if name not in fields:
                raise ValueError(f"{prefix}{name} is unknown; the fields are {', '.join(fields)}")
            fields[name](child, prefix + name)

    return check


OBJECT = _expect("an object", lambda value: isinstance(value, dict))
FILLED_OBJECT = _expect("an object that is not empty", lambda value: isinstance(value, dict) and value)
TEXT = _expect("a text", _is_text)
PATHS = _expect(
    "a list of distinct paths",
    lambda value: isinstance(value, list) and all(map(_is_text, value)) and len(set(value)) == len(value),
)
LEVEL = _one_of(*LEVELS["pi"])
ENTRY = _record({"backend": _one_of(*LEVELS), "model": TEXT, "reasoning": LEVEL}, filled=True)
LIMITS = _record(
    {
        "timeout_seconds": _at_least(1, int, float),
        "max_turns": _at_least(1, int),
        "max_budget_usd": _at_least(0.01, int, float),
        "rounds": _at_least(0, int),
        "retries": _at_least(0, int),
        "retry_delay_seconds": _at_least(0, int, float),
    }
)

SCHEMA_VERSION = 2
CONFIGURATION = _record(
    {
        "schema_version": _one_of(SCHEMA_VERSION),
        "enabled_models": _table(_record({"reasoning": LEVEL}), of_models=True, filled=True),
        "default": ENTRY,
        "operations": _table(_record({"default": ENTRY, "workers": _table(ENTRY)})),
        "limits": LIMITS,
        "runtime": PATHS,
    },
    "schema_version",
    "enabled_models",
)
MODEL_MAP = _record(
    {"schema_version": _one_of(1), "models": _table(_record(dict.fromkeys(LEVELS, TEXT), filled=True), of_models=True)},
    "schema_version",
    "models",
)
