"""Importing this registers the Operations and commands."""

from ..execution.catalog import Definition, register

PANEL = ("reviewer1", "reviewer2", "reviewer3", "reviewer4", "reviewer5", "architect1", "architect2", "chair")

register(
    Definition("operation", "survey", "method.survey:run", ("worker",), ("--answers",), may_run_unbound=True),
    Definition("operation", "code_to_spec", "method.code_to_spec:run", ("worker",)),
    Definition(
        "operation",
        "spec_panel",
        "method.spec_panel:run",
        PANEL,
        ("--reviewers",),
        gate_words=("incomplete",),
        may_run_unbound=True,
    ),
    Definition(
        "operation", "specify", "method.specify:run", ("worker",), required=("--intent",), gate_words=("ask", "idle")
    ),
    Definition("command", "scaffold", "method.scaffold:run"),
    Definition("command", "task-validation", "method.validation:run", needs_loadable_specs=False),
    Definition("command", "delivery", "method.delivery:run", switches=("--adoption",), needs_loadable_specs=False),
)
