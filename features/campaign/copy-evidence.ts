// A trial's transcripts and outputs go into the store, without credentials.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { OutputFile, TranscriptFiles } from '../../domain/campaign/attempt.js';
import type { Execution } from '../../engine/executions/execution.js';
import { isReadable } from '../../system/files/paths.js';
import { joinScrubbed } from '../../system/files/scrub.js';
import type { Evidence } from '../evidence/evidence.js';
import { outputText } from '../evidence/outputs.js';
import { Campaign } from './store.js';

/** Their files are named from the campaign's folder. */
async function copyTranscripts(
  execution: Execution,
  transcripts: TranscriptFiles[],
  place: string,
): Promise<TranscriptFiles[]> {
  const [campaign, redact] = [Campaign.of(execution), execution.redactor()];
  const copies: TranscriptFiles[] = [];
  for (const [index, { logs, ...rest }] of transcripts.entries()) {
    mkdirSync(campaign.file(place), { recursive: true });
    const copied = logs.map(({ message }, round) => ({
      file: join(place, `${index + 1}-${round + 1}.jsonl`),
      message: message && redact(message),
    }));
    for (const [round, { file }] of logs.entries())
      if (isReadable(file)) await joinScrubbed([file], campaign.file(copied[round]?.file ?? ''), redact);
    copies.push({ ...rest, logs: copied });
  }
  return copies;
}

function copyOutput(execution: Execution, output: OutputFile, file: string): OutputFile {
  const copy = Campaign.of(execution).file(file);
  mkdirSync(dirname(copy), { recursive: true });
  writeFileSync(copy, outputText(output, execution.redactor()));
  return { ...output, file };
}

/** The evidence as the store keeps it: each transcript is a copy, and each worker's `transcript` names that copy. */
export async function copyEvidence(execution: Execution, evidence: Evidence, place: string): Promise<Evidence> {
  const transcripts = await copyTranscripts(execution, execution.hasLostKeys ? [] : evidence.transcripts, place);
  const copies = new Map(transcripts.map(({ worker, logs }) => [worker, logs[0]?.file]));
  const workers = evidence.workers.map((worker) => ({ ...worker, transcript: copies.get(worker.id) ?? null }));
  const outputs = (execution.hasLostKeys ? [] : (evidence.outputs ?? []))
    .filter(({ file }) => isReadable(file))
    .map((output, index) => copyOutput(execution, output, join(place, `output-${index + 1}.txt`)));
  return { ...evidence, transcripts, workers, outputs };
}
