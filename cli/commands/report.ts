import { basename, resolve } from 'node:path';
import type { Command } from 'commander';
import { cellsOf } from '../../domain/campaign/cells.js';
import type { ResultOf } from '../../domain/results/index.js';
import { redactorOfHome } from '../../features/evidence/redactor.js';
import { reportSubject } from '../../features/report/subject.js';
import { writeReport } from '../../features/report/write.js';
import { gated, withGateOptions } from '../arguments/gate.js';
import { withExample } from '../arguments/options.js';
import { replying, success } from '../context/reply.js';

export function addReport(program: Command): void {
  const command = program
    .command('report')
    .description('write one HTML file on a campaign or on any single command')
    .argument('<id or directory>')
    .option('--out <file>', 'the HTML file (default: report-<name>.html here)')
    .option('--junit <file>', 'also write JUnit XML')
    .option('--markdown <file>', 'also write a summary for a pull request')
    .option('--atif <directory>', 'also write each transcript as an ATIF trajectory');
  withExample(
    withGateOptions(command),
    'report campaign-20261008-060000-0a1b2c --junit junit.xml --fail-on-regression',
  ).action(
    replying(async ({ home, environment, screen }, name, options) => {
      const subject = reportSubject(home, name, environment);
      const { out = `report-${basename(resolve(name))}.html`, junit, markdown, atif } = options;
      const files = {
        html: resolve(out),
        junit: junit && resolve(junit),
        markdown: markdown && resolve(markdown),
        atif: atif && resolve(atif),
      };
      await writeReport(subject, files, redactorOfHome(home, environment));
      const { summary, attempts, notice } = subject;
      const verdict = summary
        ? { state: summary.state, totals: summary.totals, warnings: summary.warnings }
        : { status: attempts[0]?.status };
      return gated(
        screen,
        success({ ...files, ...verdict, notice } satisfies ResultOf<'report'>),
        summary ?? { cells: cellsOf(attempts, 1, attempts), comparisons: [] },
        options,
      );
    }),
  );
}
