"""The reviewers of one Module, who work at the same time."""

from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

from ..execution.catalog import Context
from ..kernel.errors import Refusal, caused_by
from ..kernel.files import Json
from .workers import Assignment, ask


def convene(context: Context, assignment: Assignment, reviewers: int) -> list[Json]:
    """Each reviewer's output. If one fails the others still finish, and the panel is `panel_short`."""
    stop = Event()
    with ThreadPoolExecutor(reviewers) as pool:
        try:
            names = [f"reviewer{seat + 1}" for seat in range(reviewers)]
            seats = {name: pool.submit(ask, context, assignment, name, stop) for name in names}
            wait(seats.values())
        finally:
            stop.set()
    failures = {name: error for name, seat in seats.items() if isinstance(error := seat.exception(), Refusal)}
    if failures:
        detail = f"{', '.join(failures)} of the panel of {assignment.modules[0]} did not finish."
        raise caused_by("panel_short", detail, context.actor(), list(failures.values()))
    return [seat.result() for seat in seats.values()]
