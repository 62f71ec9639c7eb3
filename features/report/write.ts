import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Attempt, TranscriptFiles } from '../../domain/campaign/attempt.js';
import { alsoMaskingKeys, redactAll } from '../../domain/common/redaction.js';
import type { Redactor } from '../../domain/common/secrets.js';
import { sum } from '../../domain/statistics/statistics.js';
import type { Conversation, Entry } from '../../domain/transcripts/transcript.js';
import { AtifWriter, atifFileName } from '../../report/atif.js';
import { Excerpt, type Line, PAGE_ROOM, sharesOf, TRANSCRIPT_ROOM } from '../../report/html/excerpt.js';
import { type Assets, renderPage } from '../../report/html/page.js';
import type { Excerpts } from '../../report/html/trials.js';
import { renderJunit } from '../../report/junit.js';
import { renderMarkdown } from '../../report/markdown.js';
import { type ReportInput, reportOf, workerOf } from '../../report/model.js';
import { scriptJson } from '../../report/text.js';
import { packageFile } from '../../system/files/package.js';
import { makeFolder, streamFile, writeTarget } from './targets.js';
import { readTranscript } from './transcripts.js';

export type { ReportInput };

export interface ReportTargets {
  html: string;
  junit?: string;
  markdown?: string;
  /** A folder, which gets a file for each transcript. */
  atif?: string;
}

function readAssets(): Assets {
  const read = (name: string): string => readFileSync(packageFile('report', 'page', name), 'utf8');
  return {
    styles: ['overview.css', 'trials.css', 'transcript.css'].map(read),
    scripts: ['trial-body.js', 'search.js'].map(read),
  };
}

/** Reads each log once: for the page's excerpt of it and, with a folder, for its ATIF file. */
async function readTranscripts(
  given: ReportInput,
  redacted: ReportInput,
  redact: Redactor,
  folder?: string,
): Promise<Excerpts> {
  const excerptOf = async (files: TranscriptFiles, attempt: Attempt, index: number): Promise<Excerpt> => {
    const excerpt = new Excerpt();
    const read = (atif?: AtifWriter): Promise<Conversation> =>
      readTranscript(files, redact, (raw: Entry) => {
        const entry = redactAll(raw, redact);
        excerpt.add(entry);
        atif?.add(entry);
      });
    const name = redact(files.name);
    const worker = workerOf(attempt, files);
    if (folder === undefined) await read();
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
  let unread = sum(given.attempts.flatMap((attempt) => attempt.transcripts.map((files) => sharesOf(attempt, files))));
  for (const [place, attempt] of redacted.attempts.entries()) {
    const kept: Line[][] = [];
    // Redaction may have changed a log's path.
    for (const [index, files] of (given.attempts[place]?.transcripts ?? []).entries()) {
      const shares = sharesOf(attempt, files);
      const lines = (await excerptOf(files, attempt, index)).lines(Math.min(TRANSCRIPT_ROOM, (room * shares) / unread));
      kept.push(lines);
      room = Math.max(0, room - scriptJson(lines).length);
      unread -= shares;
    }
    excerpts.set(attempt, kept);
  }
  return excerpts;
}

export async function writeReport(input: ReportInput, targets: ReportTargets, redact: Redactor): Promise<void> {
  const mask = alsoMaskingKeys(redact);
  const redacted = redactAll(input, mask);
  const report = reportOf(redacted);
  if (targets.atif !== undefined) makeFolder(targets.atif);
  if (targets.junit !== undefined) writeTarget(targets.junit, renderJunit(report));
  if (targets.markdown !== undefined) writeTarget(targets.markdown, renderMarkdown(report));
  const excerpts = await readTranscripts(input, redacted, mask, targets.atif);
  writeTarget(targets.html, renderPage(report, excerpts, readAssets()));
}
