"""The schema of a worker's answer, and the part of JSON Schema that it takes to check one."""

from typing import Any

from ..kernel.errors import EXPLANATIONS
from ..kernel.files import Json

TYPES: dict[str, type] = {"object": dict, "array": list, "string": str, "integer": int, "null": type(None)}

STRING: Json = {"type": "string"}
TEXT: Json = {"type": "string", "minLength": 1}


def record(**fields: Json) -> Json:
    return {"type": "object", "additionalProperties": False, "required": list(fields), "properties": fields}


def list_of(item: Json) -> Json:
    return {"type": "array", "items": item}


def optional(schema: Json) -> Json:
    return {"anyOf": [{"type": "null"}, schema]}


ERROR = record(
    code=TEXT,
    detail=TEXT,
    evidence=list_of(record(kind={"enum": ["file", "command", "output", "spec"]}, ref=TEXT, detail=STRING)),
    attempts=list_of(TEXT),
    unhandled=record(reason={"enum": list(EXPLANATIONS)}, explanation=TEXT),
    options=list_of(TEXT),
    recommendation=STRING,
)


def result_schema(output_schema: Json | None) -> Json:
    return record(
        status={"enum": ["ok", "blocked", "failed"]},
        summary=TEXT,
        error=optional(ERROR),
        proposed_deletions=list_of(TEXT),
        output=output_schema or {"type": "object"},
    )


def result_problem(result: Json | None, schema: Json) -> str | None:
    if result is None:
        return "the worker gave no result"
    if problem := _problem(result, schema, ""):
        return problem
    if (result["status"] == "ok") != (result["error"] is None):
        return "a result has an error unless its status is ok"
    return None


def _problem(value: Any, schema: Json, place: str) -> str | None:
    if (
        ("anyOf" in schema and all(_problem(value, choice, place) for choice in schema["anyOf"]))
        or ("enum" in schema and value not in schema["enum"])
        or type(value) is not TYPES.get(str(schema.get("type")), type(value))
        or (isinstance(value, str) and len(value) < schema.get("minLength", 0))
    ):
        return f"{place or '/'} may not be {value!r:.200}"
    children: list[tuple[object, Any, Json]] = []
    if isinstance(value, list):
        children = [(index, item, schema.get("items", {})) for index, item in enumerate(value)]
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        if missing := [name for name in schema.get("required", ()) if name not in value]:
            return f"{place}/{missing[0]} is missing"
        if schema.get("additionalProperties") is False and (unknown := sorted(value.keys() - fields.keys())):
            return f"{place}/{unknown[0]} is unknown"
        children = [(name, item, fields.get(name, {})) for name, item in value.items()]
    return next(filter(None, (_problem(item, shape, f"{place}/{key}") for key, item, shape in children)), None)
