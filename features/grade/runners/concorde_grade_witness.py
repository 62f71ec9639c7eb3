"""Sees for itself whether a test's own function ran to its end, since the graded code can rewire the runner.

A wrapper would add a frame that tests can notice, and tracing would slow them. So a profile function waits only until
the test's frame begins, and that frame's last instruction later tells how it ended.
"""

import dis
import inspect
import sys
import unittest
from typing import Any, Callable, Optional, Sequence

# A set-up that makes more calls than this is not watched any further.
_MAX_EVENTS = 300000
# The flags of a generator, a coroutine and an asynchronous generator, whose frames may be left half way.
_RESUMABLE = 0x20 | 0x80 | 0x200
_FALSE_CLAIMS = {
    "assertEqual": (1, 2),
    "assertNotEqual": (1, 1),
    "assertTrue": (False,),
    "assertFalse": (True,),
    "assertIs": (1, 2),
    "assertIn": (1, ()),
    "assertRaises": (ValueError, int),
}
_set_profile, _get_profile = sys.setprofile, sys.getprofile


def _fails(check: Callable[..., Any], arguments: Sequence[Any]) -> bool:
    try:
        check(*arguments)
    except KeyboardInterrupt:
        raise
    except BaseException:
        return True
    return False


class Witness:
    """Of one run of one test. `case` is its unittest.TestCase, and `raises` its framework's helper of that name."""

    def __init__(self, name: str, case: Any = None, raises: Any = None) -> None:
        self._name, self._raises = name, raises
        self._case = case if isinstance(case, unittest.TestCase) else None
        self._frames = []  # type: list[Any]
        self._events = 0
        self._has_raised = False
        self._is_blind = _get_profile() is not None
        self._has_begun = False
        self._restore = self._settle_before_tear_down()
        if not self._is_blind:
            _set_profile(self._look)

    def _look(self, frame: Any, event: str, _argument: Any) -> None:
        self._events += 1
        if event == "call" and frame.f_code.co_name == self._name:
            self._has_begun = True
            self._frames.append(frame)
            _set_profile(None)
        elif self._events > _MAX_EVENTS:
            self._is_blind = True
            _set_profile(None)

    def _settle(self) -> None:
        if _get_profile() == self._look:
            _set_profile(None)
        if self._frames:
            frame = self._frames.pop()
            last = dis.opname[frame.f_code.co_code[frame.f_lasti]]
            self._has_raised = not (frame.f_code.co_flags & _RESUMABLE or last.startswith("RETURN_"))

    def _settle_before_tear_down(self) -> Optional[Callable[[], None]]:
        """The frame keeps the test's variables alive, and a tearDown may count on their being gone."""
        owner, name = type(self._case), "tearDown"
        original = inspect.getattr_static(owner, name, None)
        if not inspect.isfunction(original) or original.__code__.co_flags & _RESUMABLE:
            return None
        is_own = name in vars(owner)

        def tear_down(case: Any) -> Any:
            if case is self._case:
                self._settle()
            return original(case)

        setattr(owner, name, tear_down)
        return lambda: setattr(owner, name, original) if is_own else delattr(owner, name)

    def _assertions_work(self) -> bool:
        checks = [(getattr(self._case, name, None), claim) for name, claim in _FALSE_CLAIMS.items()]
        checks.append((self._raises, (ValueError, int)))
        return not sys.flags.optimize and all(_fails(check, claim) for check, claim in checks if check)

    def never_began(self) -> bool:
        return not (self._has_begun or self._is_blind)

    def end(self) -> Optional[str]:
        """Why a pass of this test would be in doubt, if it would."""
        self._settle()
        if self._restore:
            self._restore()
            self._restore = None
        if self.never_began():
            return "bypassed"
        if self._has_raised:
            return "raised"
        return None if self._assertions_work() else "disarmed"
