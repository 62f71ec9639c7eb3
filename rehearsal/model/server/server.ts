// The scripted model: a Messages API on loopback. It keeps no state, so any number of sessions can share it.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import * as z from 'zod';
import { parseObject } from '../../../domain/common/json.js';
import { readConversation } from '../conversation.js';
import { encodeError, encodeJson, encodeStream, messagesRequest } from '../wire.js';
import { respond } from './respond.js';

export interface Model {
  /** The value for `ANTHROPIC_BASE_URL`. */
  url: string;
  close(): Promise<void>;
}

interface Answer {
  status: number;
  contentType: string;
  body: string;
}

const MAX_BODY_BYTES = 64 * 1024 * 1024;

export async function startModel(): Promise<Model> {
  const server = createServer(async (request, response) => {
    const { status, contentType, body } = await answer(request).catch((error: unknown) =>
      refusal(500, 'api_error', `The scripted model failed: ${String(error)}`),
    );
    // The same conversation would get the same answer, so a retry is of no use.
    response.writeHead(status, { 'content-type': contentType, 'x-should-retry': 'false' }).end(body);
  });
  // Closing an idle connection can cross a client's next request on it, which would show as an API fault.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

async function answer(request: IncomingMessage): Promise<Answer> {
  const text = await readBody(request);
  const route = `${request.method} ${request.url?.split('?')[0]}`;
  if (route !== 'POST /v1/messages') {
    return refusal(404, 'not_found_error', `The scripted model serves only POST /v1/messages, not ${route}.`);
  }
  if (text === undefined) return refusal(413, 'request_too_large', `The body is over ${MAX_BODY_BYTES} bytes.`);
  const json = parseObject(text);
  if (!json) return refusal(400, 'invalid_request_error', 'The body is not a JSON object.');
  const parsed = messagesRequest.safeParse(json);
  if (!parsed.success) return refusal(400, 'invalid_request_error', z.prettifyError(parsed.error));

  const { model, messages, tools, stream } = parsed.data;
  const reply = respond(readConversation(messages, 'x-claude-code-agent-id' in request.headers, tools));
  return stream
    ? { status: 200, contentType: 'text/event-stream', body: encodeStream(model, reply) }
    : { status: 200, contentType: 'application/json', body: encodeJson(model, reply) };
}

/** Reads to the end even when the body is too large, since a client that is still sending would miss the refusal. */
async function readBody(request: AsyncIterable<Buffer>): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  return bytes <= MAX_BODY_BYTES ? Buffer.concat(chunks).toString('utf8') : undefined;
}

function refusal(status: number, type: string, message: string): Answer {
  return { status, contentType: 'application/json', body: encodeError(type, message) };
}
