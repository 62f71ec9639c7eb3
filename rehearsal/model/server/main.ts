// The scripted model as a process. It writes `{"url"}` to the file that its argument names, and serves until it gets
// SIGTERM or that file's folder is gone.
import { existsSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { startModel } from './server.js';

const FOLDER_CHECK_MS = 500;

async function serve(addressFile: string): Promise<void> {
  const model = await startModel();
  const stop = (): void => {
    clearInterval(folderCheck);
    void model.close();
  };
  const folderCheck = setInterval(() => {
    if (!existsSync(dirname(addressFile))) stop();
  }, FOLDER_CHECK_MS);
  process.on('SIGTERM', stop);

  const draft = `${addressFile}.${process.pid}.tmp`;
  await writeFile(draft, `${JSON.stringify({ url: model.url })}\n`);
  await rename(draft, addressFile);
}

const addressFile = process.argv[2];
if (!addressFile) {
  console.error("Name the file to which the scripted model's address is to be written.");
  process.exit(2);
}
serve(resolve(addressFile)).catch((error: unknown) => {
  console.error(`The scripted model could not start: ${String(error)}`);
  process.exit(1);
});
