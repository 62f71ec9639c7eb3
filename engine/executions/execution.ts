import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { type Answer, answerSchema } from '../../domain/common/answer.js';
import { E2eError, transient } from '../../domain/common/errors.js';
import {
  type CallerFile,
  type Environment,
  type Redactor,
  redactJson,
  redactorFor,
  WITHHELD,
} from '../../domain/common/secrets.js';
import {
  closingSchema,
  EXECUTION_ID,
  EXECUTION_VERSION,
  type ExecutionRecord,
  executionSchema,
  PART_ID,
  type Progress,
  progressSchema,
  type Result,
  resultSchema,
} from '../../domain/executions/execution.js';
import type { Command, Request, RequestOf } from '../../domain/executions/request.js';
import type { ProcessId } from '../../domain/protocol/job.js';
import { damageIn, readIntact, readRecord, writeRecord } from '../../system/files/json.js';
import { modifiedAt, namesIn } from '../../system/files/paths.js';
import { executionsFolder, folderOf, openFolder } from './home.js';

/**
 * `started`: Temporal has its workflow. `cancel`: someone asked for that. `printed`: its result reached a caller.
 * `keys-lost`: its environment file was damaged, so what ran before may have printed keys that nobody can mask.
 */
export type Flag = 'started' | 'cancel' | 'printed' | 'keys-lost';

/** The files of a confinement. */
export const [CONFINED_ENVIRONMENT, LIFTED] = ['environment.json', 'lifted'];

const versionSchema = z.object({ version: z.number() });
const environmentSchema = z.record(z.string(), z.string());
const callerSchema = z.object({ variables: environmentSchema, retired: z.array(environmentSchema) });
const NO_CALLER: CallerFile = { variables: {}, retired: [] };

/** Whether a folder is more than what a command left that was killed before it opened its execution. */
export const hasBegun = (home: string, id: string): boolean =>
  ['result.json', 'started'].some((name) => existsSync(`${executionsFolder(home)}/${id}/${name}`));

/**
 * The folder of one command line's work. It is open exactly as long as its caller's environment is on file.
 * A command that is made of others has each as a part: an execution within its own, with its environment and project.
 */
export class Execution {
  readonly folder: string;
  readonly environmentFile: string;

  private constructor(
    readonly home: string,
    readonly record: ExecutionRecord,
  ) {
    this.folder = folderOf(home, record.id);
    this.environmentFile = join(openFolder(home), this.rootId);
  }

  /** Writing the environment, last, is what makes the execution exist for the worker and for every other command. */
  static create(
    home: string,
    fields: Pick<ExecutionRecord, 'service' | 'lease' | 'request'>,
    environment: Environment,
    owner: ProcessId | null = null,
    attachments: Record<string, unknown> = {},
  ): Execution {
    const createdAt = Date.now();
    // Setting it is the only way to read it.
    const umask = process.umask(0o077);
    process.umask(umask);
    const time = new Date(createdAt).toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
    const id = `${fields.request.command.split(' ')[0]}-${time}-${randomBytes(3).toString('hex')}`;
    const execution = new Execution(home, { version: EXECUTION_VERSION, id, createdAt, umask, ...fields });
    mkdirSync(execution.folder, { mode: 0o700 });
    writeRecord(execution.file('execution.json'), execution.record);
    for (const [name, value] of Object.entries(attachments)) writeRecord(execution.file(name), value);
    if (owner) execution.setOwner(owner);
    execution.#saveCaller({ variables: environment, retired: [] });
    return execution;
  }

  static open(home: string, id: string): Execution {
    const file = join(folderOf(home, id), 'execution.json');
    const stored = EXECUTION_ID.test(id.replace(PART_ID, '')) ? readRecord(file, versionSchema) : null;
    if (stored === null && EXECUTION_ID.test(id) && (hasBegun(home, id) || Execution.openIds(home).includes(id)))
      throw new E2eError('record_invalid', `${file} is gone.`, { file });
    if (stored === null) {
      throw new E2eError(
        'no_execution',
        `There is no execution "${id}" in ${home}. \`concorde-e2e status\` lists them.`,
      );
    }
    if (stored.version > EXECUTION_VERSION) {
      throw new E2eError('record_invalid', `${file} is from a newer concorde-e2e. Upgrade this one.`, { file });
    }
    return new Execution(home, readRecord(file, executionSchema) as ExecutionRecord);
  }

  static openIds(home: string): string[] {
    return namesIn(openFolder(home)).filter((name) => EXECUTION_ID.test(name));
  }

  /** One that cannot be read is left out, so that it holds up no other work. */
  static allOpen(home: string): Execution[] {
    return Execution.readable(home, Execution.openIds(home));
  }

  /** Leaves out those whose record cannot be read. */
  static readable(home: string, ids: string[]): Execution[] {
    return ids.flatMap((id) => {
      try {
        return Execution.open(home, id);
      } catch (error) {
        if (error instanceof E2eError) return [];
        throw error;
      }
    });
  }

  /** Leaves out a folder whose command was killed before the execution came to exist. */
  static allIds(home: string): string[] {
    const open = Execution.openIds(home);
    return namesIn(executionsFolder(home)).filter((id) => open.includes(id) || hasBegun(home, id));
  }

  get id(): string {
    return this.record.id;
  }

  get rootId(): string {
    return this.record.id.replace(PART_ID, '');
  }

  get isPart(): boolean {
    return this.id !== this.rootId;
  }

  part(name: string): Execution | null {
    return existsSync(this.file('parts', name, 'execution.json'))
      ? Execution.open(this.home, `${this.id}/${name}`)
      : null;
  }

  /** Those that can be read. */
  parts(): Execution[] {
    return Execution.readable(
      this.home,
      namesIn(this.file('parts')).map((name) => `${this.id}/${name}`),
    );
  }

  get parent(): Execution | null {
    return this.isPart ? Execution.open(this.home, dirname(this.id)) : null;
  }

  addPart(name: string, request: Request, confinement = this.record.confinement ?? null): Execution {
    const own = {
      id: `${this.id}/${name}`,
      createdAt: Date.now(),
      lease: null,
      request,
      confinement: confinement ?? undefined,
    };
    const record = { ...this.record, ...own };
    const part = new Execution(this.home, record);
    mkdirSync(part.folder, { recursive: true, mode: 0o700 });
    writeRecord(part.file('execution.json'), record);
    return part;
  }

  get project(): string | null {
    return 'project' in this.record.request ? this.record.request.project : null;
  }

  get isOpen(): boolean {
    return existsSync(this.environmentFile) && !(this.isPart && existsSync(this.file('result.json')));
  }

  /** A host's lease: the time, in a file, at which all of its work must stop. Other executions have no such file. */
  get expiryFile(): string {
    return this.#rootFile('expiry.json');
  }

  get hasExpired(): boolean {
    return Date.now() >= (readIntact<number>(this.expiryFile) ?? Number.POSITIVE_INFINITY);
  }

  /** With its parts, and theirs, oldest first. */
  family(): Execution[] {
    const parts = this.parts().sort((a, b) => a.record.createdAt - b.record.createdAt);
    return [this, ...parts.flatMap((part) => part.family())];
  }

  file(...segments: string[]): string {
    return join(this.folder, ...segments);
  }

  request<C extends Command>(...commands: C[]): RequestOf<C> {
    const { request } = this.record;
    if ((commands as Command[]).includes(request.command)) return request as RequestOf<C>;
    throw new Error(`${this.id} is no ${commands.join(' or ')}`);
  }

  /** For what must not outlast the execution. */
  get scratch(): string {
    return this.file('scratch');
  }

  has(flag: Flag): boolean {
    return existsSync(this.#rootFile(flag));
  }

  raise(flag: Flag): void {
    writeFileSync(flag === 'keys-lost' ? this.#rootFile(flag) : this.file(flag), '');
  }

  /** Whether it began with keys that have been lost since. */
  get hasLostKeys(): boolean {
    return (modifiedAt(this.#rootFile('keys-lost')) ?? 0) > this.record.createdAt;
  }

  #rootFile(name: string): string {
    return join(folderOf(this.home, this.rootId), name);
  }

  /** Without the file's keys, no step could run or be redacted, so the work waits until a command has mended it. */
  #caller(): CallerFile {
    const caller = readIntact(this.environmentFile, callerSchema);
    if (caller || !existsSync(this.environmentFile)) return caller ?? NO_CALLER;
    const detail = `${this.environmentFile} is damaged. \`concorde-e2e resume ${this.rootId}\` gives the work a new environment.`;
    throw transient(new E2eError('record_invalid', detail, { file: this.environmentFile }));
  }

  /** Puts this environment in place of one that is damaged. Says whether it was. */
  mendEnvironment(environment: Environment): boolean {
    if (damageIn(() => this.#caller()) === null) return false;
    this.raise('keys-lost');
    this.refreshEnvironment(environment);
    return true;
  }

  #saveCaller(caller: CallerFile): void {
    writeRecord(this.environmentFile, caller, { mode: 0o600 });
  }

  /** Null once it is lifted. */
  get confinement(): string | null {
    const { confinement } = this.record;
    return confinement === undefined || existsSync(join(confinement, LIFTED)) ? null : confinement;
  }

  /** The file of the environment that its processes get. */
  get variablesFile(): string {
    const { confinement } = this;
    return confinement === null ? this.environmentFile : join(confinement, CONFINED_ENVIRONMENT);
  }

  /** Also once it is lifted. */
  confinedEnvironment(): Environment | undefined {
    const { confinement } = this.record;
    return confinement ? readRecord(join(confinement, CONFINED_ENVIRONMENT), callerSchema)?.variables : undefined;
  }

  environment(): Environment {
    if (this.confinement === null) return this.#caller().variables;
    const confined = this.confinedEnvironment();
    if (confined || !existsSync(this.environmentFile)) return confined ?? {};
    throw new E2eError('record_invalid', `${this.variablesFile} is gone.`, { file: this.variablesFile });
  }

  refreshEnvironment(environment: Environment): void {
    const { variables, retired } = readIntact(this.environmentFile, callerSchema) ?? NO_CALLER;
    if (this.isOpen) this.#saveCaller({ variables: environment, retired: [...retired, variables] });
    // It may have closed between the look and the write, and the write must not open it again.
    if (readIntact(this.file('result.json')) !== null) this.dropEnvironment();
  }

  /** The environment file is the one place for a key: it is private, is redacted, and ends with the work. */
  withhold(variables: Environment): void {
    const caller = this.#caller().variables;
    const entries = Object.entries(variables).map(([name, value]) => [`${WITHHELD}${name}`, value] as const);
    if (entries.some(([name, value]) => caller[name] !== value))
      this.refreshEnvironment({ ...caller, ...Object.fromEntries(entries) });
  }

  dropEnvironment(): void {
    if (!this.isPart) rmSync(this.environmentFile, { force: true });
  }

  /** Its caller's, and those that were replaced. */
  environments(): Environment[] {
    const { variables, retired } = this.#caller();
    return [variables, ...retired];
  }

  redactor(): Redactor {
    return redactorFor(...this.environments());
  }

  redact<T>(value: T): T {
    return redactJson(value, this.redactor());
  }

  /** The answer so far. It becomes the result when the execution closes. */
  answer(): Answer | null {
    return readIntact(this.file('answer.json'), answerSchema);
  }

  saveAnswer(answer: Answer): void {
    writeRecord(this.file('answer.json'), this.redact(answer));
  }

  closing(): z.infer<typeof closingSchema> | null {
    return readIntact(this.file('closing.json'), closingSchema);
  }

  /** The command whose exit cancels this execution, if one asked for that. */
  owner(): ProcessId | null {
    return readIntact(this.file('owner.json'));
  }

  setOwner(owner: ProcessId): void {
    writeRecord(this.file('owner.json'), owner);
  }

  result(): Result | null {
    return readRecord(this.file('result.json'), resultSchema);
  }

  /** What people are told at the end, for which the answer has no room. */
  notes(): string[] {
    return readIntact(this.file('notes.json'), z.array(z.string())) ?? [];
  }

  saveNotes(notes: string[]): void {
    writeRecord(
      this.file('notes.json'),
      notes.map((note) => this.redactor()(note)),
    );
  }

  /** It is written without waiting for the disk, so a power cut may leave it empty. */
  progress(): Progress | null {
    return readIntact(this.file('progress.json'), progressSchema);
  }

  report(progress: Progress): void {
    writeRecord(this.file('progress.json'), progress, { flush: false });
  }
}
