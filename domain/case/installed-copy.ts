// Tests say nothing of the graded code if they imported the project from somewhere else.
import type { TestReport } from './test-report.js';

/** Many distributions install these by mistake. */
const COMMON_NAMES = /^(tests?|conftest)(\.|$)/;

/** Only the base commit's files count: a module that the change added may by chance have the name of an installed one. */
export function installedCopy({ imported }: TestReport, atBase: Set<string>): { own: string; path: string } | null {
  for (const [name, path] of [...imported].sort()) {
    if (COMMON_NAMES.test(name)) continue;
    const stem = name.replaceAll('.', '/');
    const own = ['', 'src/', 'lib/']
      .flatMap((root) => [`${root}${stem}.py`, `${root}${stem}/__init__.py`])
      .find((file) => atBase.has(file));
    if (own !== undefined) return { own, path };
  }
  return null;
}
