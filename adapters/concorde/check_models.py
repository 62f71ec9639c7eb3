"""Hands a worker configuration to Concorde's own check, for which Concorde has no command.

Takes the checkout as its argument and the configuration on stdin. Prints {"refusal"} as its last line, null for none.
"""

import importlib
import json
import sys
from pathlib import Path


def refusal(checkout: Path, configuration: object) -> dict[str, str] | None:
    sys.path.insert(0, str(checkout / "src"))
    parts = importlib.import_module("concorde.distribution.parts")
    workers = importlib.import_module("concorde.method.workers")
    models = importlib.import_module("concorde.worker_harness.models")
    # Loading the parts registers the Operations whose workers the check resolves.
    parts.load(parts.installed())
    try:
        models.check_mapped(configuration, workers.declared_workers())
    except models.ModelConfigError as error:
        try:
            model_map = str(models.model_map_path())
        except models.ModelConfigError:
            model_map = ""
        return {"code": error.code, "detail": str(error), "model_map": model_map}
    return None


if __name__ == "__main__":
    print(json.dumps({"refusal": refusal(Path(sys.argv[1]), json.load(sys.stdin))}))
