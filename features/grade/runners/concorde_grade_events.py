"""Writes what a test runner does to the grade's report, a JSON object a line.

These files run in the case's own interpreter, which may be as old as Python 3.5.
"""

import json
import os
import re
import sys
import traceback
from typing import Any, Optional

import concorde_grade_imports as imports

# Taken out of the environment, so that a runner which a test starts reports nothing.
_REPORT = os.environ.pop("CONCORDE_GRADE_REPORT", "")
_DESCRIPTOR = os.open(_REPORT, os.O_WRONLY | os.O_APPEND | os.O_CREAT) if _REPORT else -1
# Tests replace such functions with mocks.
_write, _open, _dumps = os.write, os.open, json.JSONEncoder().encode

_LONGEST_TEXT = 2000
_FRAMES = re.compile(r'\A(?:.*\n)*  File ".*\n(?:    .*\n)*')
_MISSING = re.compile(r"(No module named|could not import) '[\w.]+'|fixture '\w+' not found")


def emit(**event: object) -> None:
    if _REPORT:
        _write(_DESCRIPTOR, (_dumps(event) + "\n").encode("ascii"))


def missing_part(text: str) -> Optional[str]:
    found = _MISSING.search(text[-_LONGEST_TEXT:])
    return found.group(0) if found else None


def failure(text: str, message: str = "") -> Optional[object]:
    """What a test that did not pass printed. A traceback tells its message last."""
    message = message or _FRAMES.sub("", text).strip()
    return {"message": message[:_LONGEST_TEXT], "traceback": text[-_LONGEST_TEXT:]} if text else None


def trouble(kind: str, where: str, text: str) -> None:
    emit(trouble=kind, where=where, text=text[-_LONGEST_TEXT:])


def text_of(error: Any) -> str:
    """Of a triple as `sys.exc_info` gives it."""
    return "".join(traceback.format_exception(*error))


def in_tree(path: str) -> str:
    return os.path.relpath(os.path.realpath(os.path.join(imports.TREE, path)), imports.TREE)


def finish(status: int) -> None:
    if _REPORT:
        emit(imported=imports.newly_imported())
        emit(imported=imports.importable())
        emit(finished=status)
        os.close(_open(_REPORT + ".done", os.O_WRONLY | os.O_CREAT))


def run_script() -> None:
    """Runs the script that our arguments name, as Python itself would."""
    import runpy

    del sys.argv[0]
    sys.argv[0] = os.path.abspath(sys.argv[0])
    sys.path.insert(0, os.path.dirname(sys.argv[0]))
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except KeyboardInterrupt:
        trouble("interrupted", "", "")
        raise
    except SystemExit as end:
        finish(end.code if isinstance(end.code, int) else int(end.code is not None))
        raise
    finish(0)
