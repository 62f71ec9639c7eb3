import { basename, resolve } from 'node:path';
import type { Command } from 'commander';
import { cellsOf } from '../../domain/campaign/cells.js';
import { replayEntryOf, replayTally } from '../../domain/campaign/replays.js';
import type { ResultOf } from '../../domain/results/index.js';
import { redactorOfHome } from '../../features/evidence/redactor.js';
import { reportSubject } from '../../features/report/subject.js';
import { findTrial } from '../../features/targets/target.js';
import { gated, withGateOptions } from '../arguments/gate.js';
import { TARGET, withExample } from '../arguments/options.js';
import type { Context } from '../context/context.js';
import { replying, success } from '../context/reply.js';

function fileNameOf(context: Context, name: string): string {
  const trial = findTrial(context, name);
  return trial ? `${trial.campaign.id}-${trial.trial}` : basename(resolve(name));
}

export function addReport(program: Command): void {
  const command = program
    .command('report')
    .description('write one HTML file on a campaign, a trial or any single command')
    .argument('<target>', TARGET)
    .option('--out <file>', 'the HTML file (default: report-<name>.html here)')
    .option('--junit <file>', 'also write JUnit XML')
    .option('--markdown <file>', 'also write a summary for a pull request')
    .option('--atif <directory>', 'also write each transcript as an ATIF trajectory');
  withExample(
    withGateOptions(command),
    'report campaign-20261008-060000-0a1b2c --junit junit.xml --fail-on-regression',
  ).action(
    replying(async (context, name, options) => {
      const { home, environment, screen } = context;
      const subject = reportSubject(context, name);
      const { out = `report-${fileNameOf(context, name)}.html`, junit, markdown, atif } = options;
      const files = {
        html: resolve(out),
        junit: junit && resolve(junit),
        markdown: markdown && resolve(markdown),
        atif: atif && resolve(atif),
      };
      // Loaded on first use, since no other command renders a page.
      const { writeReport } = await import('../../features/report/write.js');
      await writeReport(subject, files, redactorOfHome(home, environment));
      const { summary, attempts, notice, isReplay } = subject;
      const verdict = summary
        ? {
            state: summary.state,
            totals: summary.totals,
            stop_early: summary.stop_early,
            warnings: summary.warnings,
            replays: summary.replays && replayTally(summary.replays),
          }
        : { status: attempts.at(-1)?.status, execution: attempts.at(-1)?.execution };
      return gated(
        screen,
        success({ ...files, ...verdict, notice } satisfies ResultOf<'report'>),
        summary ?? {
          cells: isReplay ? [] : cellsOf(attempts.slice(-1), 1, attempts),
          comparisons: [],
          replays: isReplay ? attempts.slice(-1).map((one) => replayEntryOf(one, one)) : [],
        },
        options,
      );
    }),
  );
}
