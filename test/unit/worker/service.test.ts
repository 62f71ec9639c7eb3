import { expect, test } from '@jest/globals';
import { findService } from '../../../worker/service.js';
import { useScratch } from '../../support/report-scratch.js';
import { write } from '../../support/stage.js';

const { fresh } = useScratch();
const pem = write(fresh(), 'pem');

const find = (variables, tls = '') => {
  const profile = `[profile.default]\naddress = "127.0.0.1:1"\n[profile.default.tls]\n${tls}\n`;
  return findService({ TEMPORAL_CONFIG_FILE: write(fresh(), profile), ...variables });
};

const NO_KEY = 'a client certificate without its key (TEMPORAL_TLS_CLIENT_KEY_PATH, or client_key_path in a profile)';
const NO_CERT =
  'a client key without its certificate (TEMPORAL_TLS_CLIENT_CERT_PATH, or client_cert_path in a profile)';

test.each([
  [{ TEMPORAL_TLS_CLIENT_CERT_PATH: pem }, '', NO_KEY],
  [{ TEMPORAL_TLS_CLIENT_CERT_DATA: 'pem', TEMPORAL_TLS_CLIENT_KEY_DATA: '' }, '', NO_KEY],
  [{ TEMPORAL_TLS_CLIENT_KEY_PATH: pem }, '', NO_CERT],
  [{ TEMPORAL_TLS_CLIENT_KEY_DATA: 'pem' }, '', NO_CERT],
  [{}, `client_cert_path = "${pem}"`, NO_KEY],
  [{}, 'client_key_data = "pem"', NO_CERT],
])('half a pair is refused, and the other half is named (%#)', async (variables, tls, why) => {
  await expect(find(variables, tls)).rejects.toMatchObject({
    body: { code: 'invalid_input', detail: expect.stringContaining(why) },
  });
});

test.each([
  ['a whole pair', { TEMPORAL_TLS_CLIENT_CERT_PATH: pem, TEMPORAL_TLS_CLIENT_KEY_PATH: pem }, ''],
  ['a pair from a profile and a variable', { TEMPORAL_TLS_CLIENT_KEY_DATA: 'pem' }, `client_cert_path = "${pem}"`],
  ['half a pair while TLS is off', { TEMPORAL_TLS: 'false', TEMPORAL_TLS_CLIENT_CERT_PATH: pem }, ''],
  ['no pair', {}, ''],
])('%s is accepted', async (_, variables, tls) => {
  expect(await find(variables, tls)).toMatchObject({ name: '127.0.0.1:1/default' });
});
