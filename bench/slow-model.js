import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const AGENT = 'x-claude-code-agent-id';

/** Gives `use` the address of a server that passes each request on to the scripted model, so many seconds late. */
export async function withSlowModel(stage, delaySeconds, use) {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => '');
    // Claude Code also asks whether the server is there, which no model answers.
    if (request.method === 'POST') await sleep(delaySeconds * 1000);
    const headers = AGENT in request.headers ? { [AGENT]: request.headers[AGENT] } : {};
    const answer = await fetch(stage.env.ANTHROPIC_BASE_URL + request.url, { method: 'POST', headers, body });
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') }).end(await answer.text());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    return await use(`http://127.0.0.1:${server.address().port}`);
  } finally {
    server.closeAllConnections();
    server.close();
  }
}
