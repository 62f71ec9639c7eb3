// The embedded server's SQLite file. Open work needs nothing that is only in it, so a broken one is set aside.

import { renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { folderStamp } from '../domain/common/time.js';
import { exists, readTail } from '../system/files/paths.js';
import { logOf } from './components.js';
import type { RuntimeFiles } from './records.js';

/** The server passes SQLite's errors on as text alone, in its log. Often it lives on after them. */
const DAMAGED = /file is not a database|database disk image is malformed|malformed database schema|no such table/;
const LOST_TRACK = /disk I\/O error/;

const SUFFIXES = ['', '-wal', '-shm'];

export type Trouble = 'damaged' | 'lost track';

export class Database {
  readonly file: string;
  /** It exists from the making of a database until a worker has used that. */
  readonly #unfinished: string;
  readonly #log: string;
  #readTo: number;

  constructor(files: RuntimeFiles) {
    this.file = files.file('state.db');
    this.#unfinished = files.file('state.db.unfinished');
    this.#log = logOf(files, 'server');
    this.#readTo = this.#logSize();
  }

  #logSize(): number {
    return statSync(this.#log, { throwIfNoEntry: false })?.size ?? 0;
  }

  /** What the server has said of it since the last call. */
  trouble(): Trouble | null {
    const [from, size] = [this.#readTo, this.#logSize()];
    this.#readTo = size;
    const news = size === from ? '' : readTail(this.#log, size > from ? size - from : size);
    return DAMAGED.test(news) ? 'damaged' : LOST_TRACK.test(news) ? 'lost track' : null;
  }

  /** Call it while no server runs. Says whether the next one begins with a new database. */
  prepare(trouble: Trouble | null): boolean {
    const isBroken = [trouble, this.trouble()].includes('damaged');
    const isEmpty = !statSync(this.file, { throwIfNoEntry: false })?.size;
    if (!isBroken && !isEmpty && !exists(this.#unfinished)) return false;
    const aside = `${this.file}.damaged-${folderStamp(Date.now())}`;
    for (const suffix of SUFFIXES.filter((one) => exists(this.file + one))) {
      if (isEmpty || exists(this.#unfinished)) rmSync(this.file + suffix);
      else renameSync(this.file + suffix, aside + suffix);
    }
    if (exists(aside)) console.error(`The database was damaged, and is kept as ${aside}.`);
    writeFileSync(this.#unfinished, '');
    return true;
  }

  markWhole(): void {
    rmSync(this.#unfinished, { force: true });
  }
}
