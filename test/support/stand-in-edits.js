// Edits of the stand-in's own code, each as `[file, from, to]` for `edited`.

const [PRICING, BASKET] = ['describe:module.pricing', 'describe:module.basket'];

const faults = (file, ...rows) =>
  rows.map(([name, step, from, to, more]) => ({ name, step, edit: [file, from, to], ...more }));

/**
 * `step` is the first in which the run does something else, even if that shows only later.
 * `shownAt` marks a fault that replay lays to a later step.
 */
export const FAULTS = [
  ...faults('distribution/install.py', [
    'the installer crashes',
    'prepare',
    '_copy_framework(project / FRAMEWORK)',
    '_copy_framework(project / FRAMEWORKS)',
  ]),
  ...faults(
    'distribution/amendments.py',
    ['the installer does not ignore the locks', 'prepare', '"unbound", "locks")', '"unbound")'],
    ['the installer allows every command', 'prepare', 'f"Bash({COMMAND} workflow report:*)"', '"Bash"'],
  ),
  ...faults('spec/initialize.py', [
    'the first Spec has a wrong title',
    'prepare',
    'document.stub(name)',
    'document.stub(ROOT_MODULE)',
  ]),
  ...faults(
    'method/survey.py',
    [
      'the survey proposes one Module too few',
      'survey',
      'by_size[:MOST_NEW_MODULES]',
      'by_size[: MOST_NEW_MODULES - 1]',
    ],
    ['the survey miscounts its files', 'survey', 'Surveyed {len(files)}', 'Surveyed {len(files) + 1}'],
  ),
  ...faults(
    'method/scaffold.py',
    ['the scaffold crashes', 'scaffold', 'survey["module"]', 'survey["parent"]'],
    ['the scaffold drops a Module', 'scaffold', 'in survey["modules"]:', 'in survey["modules"][:1]:'],
    [
      'the scaffold forgets what a Module uses',
      'scaffold',
      'proposed["files"], proposed["uses"])',
      'proposed["files"], [])',
    ],
    // A recording knows a file only as it was at the end, and a worker reads this one and then replaces it.
    [
      'the scaffold gives an empty Spec a wrong title',
      'scaffold',
      'document.stub(title)',
      'document.stub(name)',
      { shownAt: PRICING },
    ],
  ),
  ...faults('method/workers.py', ['a grant lets a worker change the code', 'survey', '"level": "ro"', '"level": "rw"']),
  ...faults('worker_harness/pi_backend.py', [
    'a worker gets a shell',
    'survey',
    '["read", "ls", ',
    '["read", "ls", "bash", ',
  ]),
  ...faults('worker_harness/brief.py', [
    'a brief does not say what may be read',
    'survey',
    `f"You may read:\\n\\n{listing('ro')}",`,
    '',
  ]),
  ...faults(
    'method/code_to_spec.py',
    ['a result schema has a wrong type', PRICING, '{"type": "integer"}', '{"type": "array"}'],
    ['code_to_spec miscounts its promises', PRICING, 'promised += output["promises"]', 'promised += 1'],
  ),
  ...faults('spec/document.py', ['a promise loses its text', PRICING, '`: {printable(promise)}"', '`:"']),
  ...faults(
    'method/spec_panel.py',
    ['a result schema loses a kind of finding', 'spec_panel', '"unimplemented", "undescribed"]', '"unimplemented"]'],
    ['the panel has a reviewer too many', 'spec_panel', 'or REVIEWERS[0]', 'or REVIEWERS[1]'],
  ),
  ...faults('method/panel.py', [
    'the panel has a reviewer too few',
    'spec_panel',
    'range(reviewers)',
    'range(1, reviewers)',
  ]),
  ...faults('method/validation.py', [
    'validation tells the workflow the opposite',
    'validate',
    'data={"ready": not problems}',
    'data={"ready": bool(problems)}',
  ]),
  ...faults('spec/validation.py', [
    'validation finds every file bound twice',
    'validate',
    'module.id) != module.id',
    'module.id) == module.id',
  ]),
  ...faults(
    'method/delivery.py',
    ['the delivery leaves new files out', 'delivery', '"add", "-A"', '"add", "-u"'],
    [
      "the delivery's commit has a wrong subject",
      'delivery',
      '"-m", delivery_subject(bound.workspace)',
      '"-m", bound.workspace',
    ],
  ),
  ...faults(
    'method/brownfield.js.in',
    ['the workflow skips validation', 'validate', "await need('validate', ['task-validation']);", ''],
    [
      'the workflow describes a Module before the one that it uses',
      BASKET,
      'created_modules), ',
      'created_modules).reverse(), ',
    ],
    ['the workflow leaves a Module undescribed', PRICING, 'module of modules)', 'module of modules.slice(1))'],
    ['the workflow has only the root Module reviewed', 'spec_panel', "modules.join(',')", 'args.module'],
  ),
];

const harmless = (name, ...edit) => ({ name, edit });

const lateReviewer = (worker) =>
  harmless(
    `${worker} finishes last`,
    'method/workers.py',
    '    record = run_worker(',
    `    Event().wait(2 if worker == "${worker}" else 0)\n    record = run_worker(`,
  );

export const HARMLESS = [
  harmless(
    'a comment in the survey',
    'method/survey.py',
    'def _pieces(',
    '# The depth grows until the code splits.\ndef _pieces(',
  ),
  harmless(
    'a comment in the workflow script',
    'method/brownfield.js.in',
    'const succeeded',
    '// Blocked is not ok.\nconst succeeded',
  ),
  harmless('a comment in the launcher', 'distribution/launcher.sh', '\n', '\n# Starts the installed copy.\n'),
  harmless(
    'a docstring',
    'worker_harness/brief.py',
    'What a worker is told.',
    'The brief:\n\nall that a worker is told.\n',
  ),
  harmless(
    'a renamed local',
    'method/delivery.py',
    `commit = git(root, "rev-parse", "HEAD")
    return Outcome(f"Delivered {bound.workspace} as {commit}.", {"commit": commit,`,
    `made = git(root, "rev-parse", "HEAD")
    return Outcome(f"Delivered {bound.workspace} as {made}.", {"commit": made,`,
  ),
  harmless(
    'an extracted function',
    'method/scaffold.py',
    '    created = [',
    '    return _outcome(survey, parent)\n\n\ndef _outcome(survey: dict, parent: registry.Module) -> Outcome:\n    created = [',
  ),
  harmless('reordered imports', 'distribution/install.py', 'import shutil\nimport sys', 'import sys\nimport shutil'),
  harmless(
    'a loop in place of a comprehension',
    'spec/validation.py',
    '    return [f"{module.document} has no section {name!r}" for name in document.SECTIONS if name not in present]',
    `    missing = []
    for name in document.SECTIONS:
        if name not in present:
            missing.append(f"{module.document} has no section {name!r}")
    return missing`,
  ),
  harmless(
    'a slower scaffold',
    'method/scaffold.py',
    '    registry.save(',
    '    import time\n\n    time.sleep(3)\n    registry.save(',
  ),
  lateReviewer('reviewer1'),
  lateReviewer('reviewer2'),
  // The same to a step agent as steps that outlast its wait of 100 seconds.
  harmless(
    'step agents have to poll',
    'workflows/step.py',
    'time.monotonic() + wait',
    'time.monotonic() + min(wait, 0.7)',
  ),
];
