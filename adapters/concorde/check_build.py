"""Has Concorde make the check of its build that its installer makes.

Takes the checkout as its argument. Prints {"stale"} as its last line: null, or Concorde's reason.
"""

import importlib
import json
import sys
from pathlib import Path


def staleness(checkout: Path) -> str | None:
    sys.path.insert(0, str(checkout / "src"))
    build = importlib.import_module("concorde.distribution.build")
    try:
        build.verify_fresh(checkout)
    except build.BuildError as error:
        return str(error)
    return None


if __name__ == "__main__":
    print(json.dumps({"stale": staleness(Path(sys.argv[1]))}))
