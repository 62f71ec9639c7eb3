"""A pytest plugin that reports each test by its node id. Pytest's text cuts ids, and can be imitated by a test."""

import importlib
from typing import Any, Generator, Optional

import concorde_grade_events as events
import concorde_grade_imports as imports
from concorde_grade_witness import Witness

_pytest = importlib.import_module("pytest")
_hookimpl = _pytest.hookimpl
_state = {"status": 4}
_expected_to_fail = set([""])

events.emit(started=True)


def _collected(item: Any) -> None:
    # A mark that is there this early stands in the test's own file, and was not added by a conftest.py.
    function = getattr(item, "obj", None) if hasattr(item, "function") else None
    if "xfail" in item.keywords or getattr(function, "__unittest_expecting_failure__", False):
        _expected_to_fail.add(item.nodeid)


def _call(item: Any) -> Generator[None, Any, None]:
    name = item.name.split("[")[0]
    # Hypothesis calls a test many times, and may give up a call by an exception.
    if not (isinstance(item, _pytest.Function) and name.isidentifier()) or hasattr(item.obj, "is_hypothesis_test"):
        item.concorde_doubt = None
        yield
        return
    witness = Witness(name, getattr(item.obj, "__self__", None), _pytest.raises)
    yield
    item.concorde_doubt = witness.end()


def _make_report(item: Any, call: Any) -> Generator[None, Any, None]:
    # The test may run in another process, a worker of xdist or a fork, from which only its reports come back.
    report = (yield).get_result()
    report.concorde_doubt = getattr(item, "concorde_doubt", "bypassed")
    report.concorde_imported = imports.newly_imported() if call.when == "teardown" else {}
    report.concorde_raised = call.excinfo is not None
    report.concorde_expected = item.nodeid in _expected_to_fail
    if call.excinfo is not None and call.excinfo.typename == "XFailed" and len(call.excinfo.traceback) > 1:
        caller = events.in_tree(str(call.excinfo.traceback[-2].path))
        report.concorde_expected = report.concorde_expected or caller == events.in_tree(str(item.location[0]))


pytest_itemcollected = _hookimpl(tryfirst=True)(_collected)
pytest_runtest_call = _hookimpl(hookwrapper=True, trylast=True)(_call)
pytest_runtest_makereport = _hookimpl(hookwrapper=True, trylast=True)(_make_report)


def pytest_runtest_logreport(report: Any) -> None:
    if getattr(report, "concorde_imported", None):
        events.emit(imported=report.concorde_imported)
    is_subtest = type(report).__name__.lower() == "subtestreport"
    if report.outcome in ("rerun", "retried"):
        events.emit(rerun=report.nodeid)
    elif is_subtest and report.skipped:
        events.emit(test=report.nodeid, status="PASSED", doubt="partly_skipped")
    elif not is_subtest:
        _report(report, getattr(report, "concorde_doubt", "bypassed"))
    elif report.failed or getattr(report, "concorde_raised", False):
        _report(report, None)


def _report(report: Any, doubt: Optional[str]) -> None:
    was_xfail = hasattr(report, "wasxfail")
    if report.failed:
        status = "FAILED" if report.when == "call" else "ERROR"
    elif report.skipped and report.when != "teardown":
        status = "XFAIL" if was_xfail else "SKIPPED"
    elif report.passed and report.when == "call":
        status = "XPASS" if was_xfail else "FAILED" if getattr(report, "concorde_raised", False) else "PASSED"
    else:
        return
    if status == "XFAIL":
        expected_in = report.nodeid.split("::")[0] if getattr(report, "concorde_expected", False) else None
        events.emit(test=report.nodeid, status=status, expected_in=expected_in, ran=report.when == "call")
    elif report.passed:
        events.emit(test=report.nodeid, status=status, doubt=doubt)
    else:
        cause = _cause(report)
        said = {"missing": events.missing_part(cause), "failure": events.failure(str(report.longrepr), cause)}
        in_fixture = report.failed and (report.when != "call" or doubt == "bypassed")
        events.emit(test=report.nodeid, status=status, in_fixture=in_fixture, **said)


def _cause(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else getattr(report.longrepr, "errorstring", report.longrepr))


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        events.emit(test=report.nodeid, status="ERROR")
    if report.failed or (report.skipped and events.missing_part(_cause(report))):
        events.trouble("load", report.nodeid, str(report.longrepr))


def pytest_internalerror(excrepr: Any) -> None:
    events.trouble("crash", "", str(excrepr))


def pytest_keyboard_interrupt(excinfo: Any) -> None:
    # Pytest stops at errors of collection by a subclass.
    if excinfo.type is KeyboardInterrupt:
        events.trouble("interrupted", "", "")


def pytest_sessionfinish(exitstatus: int) -> None:
    _state["status"] = int(exitstatus)


def pytest_unconfigure() -> None:
    events.finish(_state["status"])
