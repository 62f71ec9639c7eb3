"""Has the `swebench` package grade the logs that real-cases.js kept, and prints where it disagrees with us.

python bench/agreement.py <folder> <dataset file>...    (with swebench==4.1.0 installed)
"""

import json
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile
from types import SimpleNamespace

from pyarrow.parquet import read_table
from swebench.harness.constants import END_TEST_OUTPUT, START_TEST_OUTPUT
from swebench.harness.grading import get_eval_report

LISTS = ["FAIL_TO_PASS", "PASS_TO_PASS"]


def report_of(row, log):
    lists = {name: json.loads(row[name]) for name in LISTS}
    spec = SimpleNamespace(instance_id=row["instance_id"], repo=row["repo"], version=row["version"], **lists)
    with NamedTemporaryFile("w") as marked:
        print(START_TEST_OUTPUT, log.read_text(errors="replace"), END_TEST_OUTPUT, sep="\n", file=marked, flush=True)
        prediction = {"instance_id": spec.instance_id, "model_patch": ""}
        return get_eval_report(spec, prediction, marked.name, include_tests_status=True)[spec.instance_id]


folder, *datasets = map(Path, sys.argv[1:])
rows = {row["instance_id"]: row for dataset in datasets for row in read_table(dataset).to_pylist()}
logs = sorted(folder.glob("*.log"))
verdicts = tests = 0
for log in logs:
    name, side = log.stem.rsplit(".", 1)
    ours = json.loads((folder / f"{name}.json").read_text())[side]
    theirs = report_of(rows[name], log)
    failures = {test for kind in LISTS for test in theirs.get("tests_status", {}).get(kind, {}).get("failure", [])}
    differing = sorted(failures ^ {test for kind in LISTS for test in ours[kind.lower()]["not_passed"]})
    verdicts += ours["resolved"] == theirs["resolved"]
    tests += not differing
    if differing or ours["resolved"] != theirs["resolved"]:
        print(f"{log.stem}: ours {ours['resolved']}, theirs {theirs['resolved']}; {len(differing)}: {differing[:3]}")
print(f"Of {len(logs)} logs, {verdicts} get the same verdict, and {tests} the same failing tests.")
