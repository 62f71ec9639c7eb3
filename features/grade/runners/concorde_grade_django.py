"""Runs Django's tests/runtests.py, and reports each test under every name that unittest may print for it."""

import sys
import unittest
from typing import Any

import concorde_grade_events as events
from concorde_grade_witness import Witness

_STATUSES = {
    "addSuccess": "PASSED",
    "addFailure": "FAILED",
    "addSubTest": "FAILED",
    "addError": "ERROR",
    "addSkip": "SKIPPED",
    "addExpectedFailure": "XFAIL",
    "addUnexpectedSuccess": "XPASS",
}
# By the id() of the test that is running.
_witnesses = {}  # type: dict[int, Witness]


def _report(test: Any, status: str, error: Any) -> None:
    test = getattr(test, "test_case", test)
    text = events.text_of(error) if isinstance(error, tuple) else ""
    if not isinstance(test, unittest.TestCase) or type(test).__name__ == "_FailedTest":
        if text:
            events.trouble("load", str(test), text)
        return
    owner, _, method = test.id().rpartition(".")
    names = [
        "{} ({})".format(method, owner),
        "{} ({})".format(method, test.id()),
        (test.shortDescription() or "").strip(),
    ]
    source = getattr(sys.modules.get(type(test).__module__), "__file__", None)
    expected_in = events.in_tree(source) if status == "XFAIL" and source else None
    said = {"missing": events.missing_part(text), "failure": events.failure(text)}
    witness = _witnesses.get(id(test))
    if status == "PASSED":
        said["doubt"] = witness.end() if witness else "bypassed"
    elif status in ("FAILED", "ERROR"):
        said["in_fixture"] = witness is None or witness.never_began()
    events.emit(test=test.id(), names=names, status=status, expected_in=expected_in, ran=True, **said)


def _listen(result: Any, method: str) -> None:
    original = getattr(result, method)

    def heard(test: Any, *details: Any) -> Any:
        error = details[-1] if details else None
        if method != "addSubTest" or error is not None:
            _report(test, _STATUSES[method], error)
        return original(test, *details)

    setattr(result, method, heard)


def _watch(result: Any) -> None:
    start, stop = result.startTest, result.stopTest

    def started(test: Any) -> None:
        start(test)
        _witnesses[id(test)] = Witness(getattr(test, "_testMethodName", ""), test)

    def stopped(test: Any) -> None:
        if id(test) in _witnesses:
            _witnesses.pop(id(test)).end()
        stop(test)

    result.startTest, result.stopTest = started, stopped


def _make_result(runner: Any) -> Any:
    # Only the first runner is Django's own. Its tests make others.
    _runner._makeResult = _make_original
    result = runner._makeResult()
    for method in _STATUSES:
        _listen(result, method)
    _watch(result)
    stop = result.stop

    def stop_at_interrupt() -> None:
        events.trouble("interrupted", "", "")
        stop()

    result.stop = stop_at_interrupt
    events.emit(started=True)
    return result


def _text_runner() -> Any:
    return unittest.TextTestRunner


_runner = _text_runner()
_make_original = _runner._makeResult
_runner._makeResult = _make_result
events.run_script()
