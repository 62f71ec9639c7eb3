"""Runs SymPy's bin/test, and reports each test by its function's name."""

import importlib
import os
import sys
from typing import Any

import concorde_grade_events as events
from concorde_grade_witness import Witness

_STATUSES = {
    "test_pass": "PASSED",
    "test_fail": "FAILED",
    "test_exception": "ERROR",
    "test_skip": "SKIPPED",
    "test_xfail": "XFAIL",
    "test_xpass": "XPASS",
}
_current = {"file": "", "test": ""}
_witnesses = []  # type: list[Witness]


def _heard(method: str, details: Any) -> None:
    doubt = _witnesses.pop().end() if _witnesses else "bypassed"
    first = details[0] if details else None
    text = events.text_of(details[-1]) if details and isinstance(details[-1], tuple) else ""
    file, test = _current["file"], _current["test"]
    if method == "entering_filename":
        _current.update(file=events.in_tree(first or ""), test="")
    elif method == "entering_test":
        _current["test"] = getattr(first, "__name__", "")
        helpers = sys.modules.get("sympy." + _place + ".pytest")
        _witnesses.append(Witness(_current["test"], raises=getattr(helpers, "raises", None)))
    elif method == "import_error" or not test:
        events.trouble("load", str(first) if method == "import_error" else file, text)
    else:
        # An error that comes before the next test is that of a file.
        _current["test"] = ""
        said = {"missing": events.missing_part(text), "failure": events.failure(text)}
        status = _STATUSES[method]
        said["doubt"] = doubt if status == "PASSED" else None
        events.emit(test=file + "::" + test, names=[test], status=status, expected_in=file, ran=True, **said)


def _listen(reporter: Any, method: str) -> None:
    original = getattr(reporter, method)

    def heard(self: Any, *details: Any, **options: Any) -> Any:
        _heard(method, details)
        return original(self, *details, **options)

    setattr(reporter, method, heard)


_place = "testing" if os.path.isfile("sympy/testing/runtests.py") else "utilities"
_reporter = importlib.import_module("sympy." + _place + ".runtests").PyTestReporter
for _method in ["entering_filename", "entering_test", "import_error", *_STATUSES]:
    _listen(_reporter, _method)
events.emit(started=True)
events.run_script()
