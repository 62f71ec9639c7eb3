import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/**
 * Stands before the scripted model. `fault` gets each request's number, whether an agent sent it, and its body. It
 * answers with an HTTP status, one with headers as `{ status, headers }`, `cut`, `stall`, another body to pass on, or nothing to let the request through.
 */
export async function withFaultyApi(stage, fault, use) {
  let requests = 0;
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => '');
    const agent = request.headers['x-claude-code-agent-id'];
    const choice = fault(++requests, agent !== undefined, body);
    if (typeof choice === 'number' || choice?.status) {
      const { status = choice, headers } = choice;
      const error = { type: 'api_error', message: `Fault ${status}` };
      return response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify({ type: 'error', error }));
    }
    const headers = agent ? { 'x-claude-code-agent-id': agent } : {};
    const answer = await fetch(stage.env.ANTHROPIC_BASE_URL + request.url, {
      method: 'POST',
      headers,
      body: choice?.startsWith('{') ? choice : body,
    });
    const whole = await answer.text();
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') });
    if (choice !== 'cut' && choice !== 'stall') return response.end(whole);
    response.write(whole.slice(0, whole.length / 2), () => choice === 'cut' && response.destroy());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    return await use({ ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`, CLAUDE_CODE_MAX_RETRIES: '0' });
  } finally {
    server.closeAllConnections();
    server.close();
  }
}
