import { join } from 'node:path';
import { inheritedFrom } from '../../adapters/claude/user-config.js';
import { freshFolder, logsOf, makeLogs } from '../../adapters/concorde/logs.js';
import { utcSeconds } from '../../domain/common/time.js';
import type { RequestOf } from '../../domain/executions/request.js';
import { type Facts, factsSchema } from '../../domain/owners/facts.js';
import { type Evidence, judgeCase } from '../../domain/owners/judge.js';
import type { CaseRecord } from '../../domain/owners/record-schema.js';
import type { Execution } from '../../engine/executions/execution.js';
import { readRecord, writeRecord } from '../../system/files/json.js';
import { isDirectory, namesIn } from '../../system/files/paths.js';
import { evidenceIn, FACTS_FILE, RECORD_FILE } from './record.js';

export const findFacts = (execution: Execution): Facts | null => readRecord(execution.file(FACTS_FILE), factsSchema);

/** An owners case under way: its request, its facts so far, and its sessions' events. */
export class Case {
  readonly request: RequestOf<'owners'>;
  readonly facts: Facts;
  readonly evidence: Evidence;

  constructor(readonly execution: Execution) {
    this.request = execution.request('owners');
    const { project, task, sessions, wake, grace, isolated } = this.request;
    this.facts = findFacts(execution) ?? {
      version: 1,
      execution: execution.id,
      project,
      task,
      directory: freshFolder(logsOf(project), 'owners', utcSeconds(Date.now()).replace(/[-:]/g, '')),
      sessions: Array.from({ length: sessions }, (_, index) => `claude-${index + 1}`),
      wake,
      grace,
      inherited: isolated ? null : inheritedFrom(execution.environment()),
      takes: [],
      ended: null,
    };
    this.evidence = evidenceIn(this.facts.directory);
  }

  file(name: string): string {
    return join(this.facts.directory, name);
  }

  save(): void {
    writeRecord(this.execution.file(FACTS_FILE), this.facts);
  }

  /** Saves, and brings the case's own folder up to date, so that whatever happens next, a finished phase is on record. */
  publish(): CaseRecord {
    const { project, directory } = this.facts;
    const record = judgeCase(this.facts, this.evidence);
    const hasProject = isDirectory(project);
    if (hasProject) makeLogs(project, this.execution.record.umask, directory);
    this.save();
    if (hasProject) {
      writeRecord(this.file(FACTS_FILE), this.facts);
      writeRecord(this.file(RECORD_FILE), record);
    }
    return record;
  }
}

export function filesOfCase(execution: Execution): string[] {
  const directory = findFacts(execution)?.directory;
  return directory === undefined ? [] : namesIn(directory).map((name) => join(directory, name));
}
