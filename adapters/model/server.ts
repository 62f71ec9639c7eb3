// A Messages API on loopback, which answers in place of a model.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type JsonObject, parseObject } from '../../domain/common/json.js';
import { encodeError, type HttpAnswer } from '../../domain/model/answer.js';

export interface ModelServer {
  /** The value for `ANTHROPIC_BASE_URL`, to which a path may be added. */
  url: string;
  close(): Promise<void>;
}

export interface ModelRequest {
  /** What was added to the server's address. */
  path: string;
  headers: IncomingMessage['headers'];
  body: JsonObject;
}

export type Responder = (request: ModelRequest) => HttpAnswer | Promise<HttpAnswer>;

const MAX_BODY_BYTES = 64 * 1024 * 1024;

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

async function answer(name: string, respond: Responder, request: IncomingMessage): Promise<HttpAnswer> {
  const text = await readBody(request);
  const route = `${request.method} ${request.url?.split('?')[0]}`;
  const path = /^POST ((?:\/.*)?)\/v1\/messages$/.exec(route)?.[1];
  if (path === undefined)
    return encodeError(404, 'not_found_error', `${name} serves only POST /v1/messages, not ${route}.`);
  if (text === undefined) return encodeError(413, 'request_too_large', `The body is over ${MAX_BODY_BYTES} bytes.`);
  const body = parseObject(text);
  if (!body) return encodeError(400, 'invalid_request_error', 'The body is not a JSON object.');
  return respond({ path, headers: request.headers, body });
}

/** It passes nothing on, so a client that takes it for a proxy reaches nobody. `name` begins its own errors. */
export async function serveModel(name: string, respond: Responder): Promise<ModelServer> {
  const server = createServer(async (request, response) => {
    const { status, contentType, body } = await answer(name, respond, request).catch((error: unknown) =>
      encodeError(500, 'api_error', `${name} failed: ${String(error)}`),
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
