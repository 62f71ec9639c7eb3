"""Finds the modules that come from outside the graded tree. The grade knows which of them the project has itself."""

import importlib.util
import os
import sys
from typing import Any, Dict

TREE = os.path.realpath(os.getcwd())
_TEMPORARY = os.path.realpath(os.environ.get("TMPDIR") or TREE)
_STANDARD = os.path.dirname(os.path.realpath(os.__file__))
_seen = set([""])


def _is_foreign(path: Any) -> bool:
    if not isinstance(path, str) or not os.path.isabs(path):
        return False
    real = os.path.realpath(path)
    if real.startswith((TREE + os.sep, _TEMPORARY + os.sep)):
        return False
    return "-packages" in real or not real.startswith(_STANDARD + os.sep)


def newly_imported() -> Dict[str, str]:
    """Paths by module name, of what this process has imported since the last call."""
    found = {}
    for name in set(sys.modules) - _seen:
        _seen.add(name)
        try:
            # Asking a lazy module for an attribute would load it.
            fields = object.__getattribute__(sys.modules[name], "__dict__")
        except (AttributeError, KeyError):
            continue
        # Under another name, it is an alias that the project made.
        if fields.get("__name__") == name and _is_foreign(fields.get("__file__")):
            found[name] = fields["__file__"]
    return found


def importable() -> Dict[str, str]:
    """The same for the packages in src/ and lib/ that only a program started by a test may have imported."""
    found = {}
    for folder in (os.path.join(TREE, root) for root in ("src", "lib")):
        for entry in os.listdir(folder) if os.path.isdir(folder) else []:
            name = entry[:-3] if entry.endswith(".py") else entry
            if name.isidentifier() and name not in sys.modules:
                origin = getattr(importlib.util.find_spec(name), "origin", "")
                if _is_foreign(origin):
                    found[name] = origin
    return found
