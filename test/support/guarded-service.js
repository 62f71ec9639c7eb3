// A front for a Temporal server that speaks TLS, and asks for a client certificate and an API key. Like
// Temporal Cloud, it has no operator API.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';

const [PERMISSION_DENIED, UNAUTHENTICATED] = [7, 16];

function certificates(stage) {
  const make = (...options) => {
    const [key, cert] = [stage.fresh('key'), stage.fresh('cert')];
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2'.split(' ');
    execFileSync('openssl', [...request, '-keyout', key, '-out', cert, ...options], { stdio: 'pipe' });
    return { key, cert };
  };
  const authority = make('-subj', '/CN=authority');
  const signed = (name) =>
    make(
      ...['-subj', `/CN=${name}`, '-CA', authority.cert, '-CAkey', authority.key],
      ...['-addext', `subjectAltName=DNS:${name}`, '-addext', 'basicConstraints=critical,CA:FALSE'],
    );
  return { authority, server: signed('temporal.test'), client: signed('client.test') };
}

function relay(near, far) {
  let trailers = {};
  near.pipe(far);
  for (const stream of [near, far]) stream.on('error', () => {});
  near.on('close', () => far.close()).on('wantTrailers', () => near.sendTrailers(trailers));
  far.on('trailers', (received) => (trailers = received));
  far.on('response', (headers) => {
    if (near.destroyed) return;
    const isRefusal = 'grpc-status' in headers;
    near.respond(headers, { endStream: isRefusal, waitForTrailers: !isRefusal });
    if (!isRefusal) far.pipe(near);
  });
}

/** `env` are the settings that get through it. */
export async function guard(stage, address, apiKey) {
  const { authority, server: own, client } = certificates(stage);
  const upstream = connect(`http://${address}`).on('error', () => {});
  const [ca, key, cert] = [authority.cert, own.key, own.cert].map((file) => readFileSync(file));
  const server = createSecureServer({ ca, key, cert, requestCert: true, rejectUnauthorized: true });
  const sessions = new Set([upstream]);
  server.on('session', (session) => sessions.add(session));
  server.on('stream', (near, headers) => {
    const isKnown = headers.authorization === `Bearer ${apiKey}`;
    if (isKnown && !headers[':path'].includes('OperatorService'))
      return relay(near, upstream.request({ ...headers, ':scheme': 'http' }));
    const [status, message] = isKnown ? [PERMISSION_DENIED, 'no-operator'] : [UNAUTHENTICATED, 'wrong-key'];
    const refusal = { 'content-type': 'application/grpc', 'grpc-status': status, 'grpc-message': message };
    near.on('error', () => {}).respond(refusal, { endStream: true });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    env: {
      TEMPORAL_ADDRESS: `127.0.0.1:${server.address().port}`,
      TEMPORAL_API_KEY: apiKey,
      TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
      TEMPORAL_TLS_SERVER_CA_CERT_PATH: authority.cert,
      TEMPORAL_TLS_CLIENT_CERT_PATH: client.cert,
      TEMPORAL_TLS_CLIENT_KEY_PATH: client.key,
    },
    close() {
      server.close();
      for (const session of sessions) session.destroy();
    },
  };
}
