// The JSON of `logs`. It is written as it is read, since a log may be larger than our memory.
import type { Attempt } from '../../domain/campaign/attempt.js';
import type { Redactor } from '../../domain/common/secrets.js';
import type { LoggedEntry, Logs } from '../../domain/results/why.js';
import { isError, textOf } from '../../domain/transcripts/entry-text.js';
import type { Entry } from '../../domain/transcripts/transcript.js';
import { outputText } from '../evidence/outputs.js';
import type { Write } from '../session/show.js';
import { TranscriptReader } from './reader.js';
import { select } from './selection.js';

const logged = (entry: Entry): LoggedEntry => ({
  kind: entry.kind,
  at: entry.at === null ? null : new Date(entry.at).toISOString(),
  ...(entry.kind === 'call' ? { tool: entry.tool, input: entry.input } : { text: textOf(entry) }),
  ...('id' in entry && { call: entry.id }),
  ...(isError(entry) && { is_error: true }),
  ...(entry.parent !== null && { subagent: entry.parent }),
});

/** The JSON of an object, left open for one more field. */
const opened = (fields: object, name: string): string => `${JSON.stringify(fields).slice(0, -1)},"${name}":[`;

export async function printLogs(
  attempt: Attempt,
  step: string | undefined,
  redact: Redactor,
  write: Write,
): Promise<void> {
  const { sources, outputs } = select(attempt, step);
  const head: Omit<Logs, 'transcripts' | 'outputs'> = { execution: attempt.execution ?? null, step: step ?? null };
  await write(opened(head, 'transcripts'));
  for (const [index, source] of sources.entries()) {
    const { name, worker = null, logs } = source.files;
    const about = { name, worker, step: source.step, files: logs.map(({ file }) => file) };
    await write(`${index > 0 ? ',' : ''}\n  ${opened(about, 'entries')}`);
    let count = 0;
    const each = (entry: Entry): unknown => write(`${count++ > 0 ? ',' : ''}\n    ${JSON.stringify(logged(entry))}`);
    await new TranscriptReader(source, redact, each).read(source, true);
    await write('\n  ]}');
  }
  const texts = outputs.map((output) => `\n  ${JSON.stringify({ ...output, text: outputText(output, redact) })}`);
  await write(`\n],"outputs":[${texts.join(',')}\n]}\n`);
}
