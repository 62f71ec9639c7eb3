// The worker: `worker.cjs <home> <address>`. Only the supervisor starts it.
import { existsSync } from 'node:fs';
import type { Environment } from '../domain/common/secrets.js';
import { self } from '../system/processes/proc.js';
import { RuntimeFiles } from './records.js';
import { serve } from './serve.js';
import { findService } from './service.js';

async function main(home: string, address: string): Promise<void> {
  const files = new RuntimeFiles(home);
  // Not that of whoever happened to start the runtime.
  process.umask(0o022);
  // A full disk makes the log unwritable, which is no reason to stop.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  const service = await findService(process.env as Environment);
  const { running } = await serve({ home, service, address, refused: (error) => files.write('failure', error) });
  files.remove('failure');
  files.keep('ready', { process: self() });
  // Should the supervisor be gone too, a worker whose home was deleted has nobody else to end it.
  setInterval(() => existsSync(home) || process.exit(0), 5000);
  await running;
}

void main(process.argv[2] ?? '', process.argv[3] ?? '').then(() => process.exit(0));
