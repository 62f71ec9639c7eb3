// A mock of the site from which the SDK downloads the Temporal CLI. The SDK's address is fixed, so the mock is the
// HTTPS proxy, and answers every tunnel itself.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { write } from './stage.js';

const HOST = 'temporal.download';

export function archiveOf(folder, program) {
  write(join(folder, 'temporal'), program, 0o755);
  return execFileSync('tar', ['-cz', 'temporal'], { cwd: folder, maxBuffer: 1e8 });
}

/** `serve(response)` answers each request for the archive. `env` leads a download here. */
export async function downloadSite(folder, serve) {
  const [key, cert] = [join(folder, 'key'), join(folder, 'cert')];
  mkdirSync(folder);
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2'.split(' ');
  const extensions = ['-addext', `subjectAltName=DNS:${HOST}`, '-addext', 'basicConstraints=critical,CA:FALSE'];
  const files = ['-keyout', key, '-out', cert];
  execFileSync('openssl', [...request, '-subj', `/CN=${HOST}`, ...extensions, ...files], { stdio: 'pipe' });

  const paths = [];
  const site = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ url }, response) => {
    paths.push(url.split('?')[0]);
    if (url === '/cli.tar.gz') return serve(response);
    response.end(JSON.stringify({ archiveUrl: `https://${HOST}/cli.tar.gz`, fileToExtract: 'temporal' }));
  });
  const tunnels = new Set();
  const proxy = createProxy().on('connect', (_, socket) => {
    tunnels.add(socket.on('close', () => tunnels.delete(socket)));
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    site.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    env: { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, SSL_CERT_FILE: cert },
    paths,
    close() {
      for (const socket of tunnels) socket.destroy();
      proxy.close();
    },
  };
}
