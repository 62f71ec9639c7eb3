import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Attempt, OutputFile, TranscriptFiles } from '../../domain/campaign/attempt.js';
import { alsoMaskingKeys, redactAll } from '../../domain/common/redaction.js';
import type { Redactor } from '../../domain/common/secrets.js';
import { sum } from '../../domain/statistics/statistics.js';
import type { Conversation, Entry } from '../../domain/transcripts/transcript.js';
import { AtifWriter, atifFileName } from '../../report/atif.js';
import { Excerpt, OUTPUT_SHARES, originOf, PAGE_ROOM, sharesOf, TRANSCRIPT_ROOM } from '../../report/html/excerpt.js';
import { type Assets, type Excerpts, excerptKey, renderPage } from '../../report/html/page.js';
import type { AttemptLines } from '../../report/html/transcript-views.js';
import { renderJunit } from '../../report/junit.js';
import { renderMarkdown } from '../../report/markdown.js';
import { type ReportInput, reportOf, workerOf } from '../../report/model.js';
import type { Line } from '../../report/shared/views.js';
import { scriptJson } from '../../report/text.js';
import { packageFile } from '../../system/files/package.js';
import { outputText } from '../evidence/outputs.js';
import { readTranscript } from '../evidence/transcripts.js';
import { makeFolder, streamFile, writeTarget } from './targets.js';

export type { ReportInput };

export interface ReportTargets {
  html: string;
  junit?: string;
  markdown?: string;
  /** A folder, which gets a file for each transcript. */
  atif?: string;
}

function builtAssets(): Assets {
  const read = (name: string): string => readFileSync(packageFile('dist', name), 'utf8');
  return { style: read('page.css'), script: read('page.js') };
}

function outputLines(output: OutputFile, redact: Redactor, room: number): Line[] {
  const excerpt = new Excerpt(null, true);
  const text = outputText(output, redact);
  excerpt.add({ kind: 'output', id: '', text, isError: false, at: null, parent: null });
  return excerpt.lines(room);
}

/** Reads each log once: for the page's excerpt of it and, with a folder, for its ATIF file. */
async function readTranscripts(
  given: ReportInput,
  redacted: ReportInput,
  redact: Redactor,
  folder?: string,
): Promise<Excerpts> {
  const excerptOf = async (files: TranscriptFiles, attempt: Attempt, index: number): Promise<Excerpt> => {
    const excerpt = new Excerpt(originOf(attempt), given.summary !== null);
    const read = (atif?: AtifWriter): Promise<Conversation> =>
      readTranscript(files, redact, (raw: Entry) => {
        const entry = redactAll(raw, redact);
        excerpt.add(entry);
        atif?.add(entry);
      });
    const name = redact(files.name);
    const worker = workerOf(attempt, files);
    if (folder === undefined || files.isRecorded || redacted.running?.includes(attempt)) await read();
    else {
      await streamFile(join(folder, atifFileName(attempt, index, name)), async (write) => {
        const atif = new AtifWriter(write);
        atif.finish(redactAll(await read(atif), redact), { attempt, name, notice: given.notice, worker });
      });
    }
    return excerpt;
  };

  const excerpts: Excerpts = new Map();
  let room = PAGE_ROOM;
  const [originals, attempts] = [given, redacted].map((input) => [...input.attempts, ...(input.running ?? [])]) as [
    Attempt[],
    Attempt[],
  ];
  let unread = sum(originals.flatMap((attempt) => attempt.transcripts.map((files) => sharesOf(attempt, files))));
  unread += sum(originals.map(({ outputs = [] }) => outputs.length * OUTPUT_SHARES));
  const within = (shares: number, linesIn: (room: number) => Line[]): Line[] => {
    const lines = linesIn(Math.min(TRANSCRIPT_ROOM, (room * shares) / unread));
    room = Math.max(0, room - scriptJson(lines).length);
    unread -= shares;
    return lines;
  };
  for (const [place, attempt] of attempts.entries()) {
    // Redaction may have changed a log's path.
    const { transcripts, outputs = [] } = originals[place] as Attempt;
    const kept: AttemptLines = { transcripts: [], outputs: [] };
    for (const [index, files] of transcripts.entries()) {
      const excerpt = await excerptOf(files, attempt, index);
      kept.transcripts.push(within(sharesOf(attempt, files), (own) => excerpt.lines(own)));
    }
    for (const output of outputs) kept.outputs.push(within(OUTPUT_SHARES, (own) => outputLines(output, redact, own)));
    excerpts.set(excerptKey(attempt), kept);
  }
  return excerpts;
}

export async function writeReport(
  input: ReportInput,
  targets: ReportTargets,
  redact: Redactor,
  assets = builtAssets(),
): Promise<void> {
  const mask = alsoMaskingKeys(redact);
  const redacted = redactAll(input, mask);
  const report = reportOf(redacted);
  if (targets.atif !== undefined) makeFolder(targets.atif);
  if (targets.junit !== undefined) writeTarget(targets.junit, renderJunit(report));
  if (targets.markdown !== undefined) writeTarget(targets.markdown, renderMarkdown(report));
  const excerpts = await readTranscripts(input, redacted, mask, targets.atif);
  writeTarget(targets.html, renderPage(report, excerpts, assets));
}
