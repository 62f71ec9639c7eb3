import { expect, test } from '@jest/globals';
import { redactJson, redactorFor } from '../../../../domain/common/secrets.js';

test.each(['Zq9"xK\\7wLeak42', '-----BEGIN-----\nAbc123\n-----END-----'])(
  '%j is found in JSON, and in JSON within JSON',
  (value) => {
    const line = JSON.stringify({ text: value, output: JSON.stringify([value]) });
    expect(JSON.parse(redactorFor({ A_KEY: value })(line))).toEqual({ text: '[A_KEY]', output: '["[A_KEY]"]' });
  },
);

const SLASHED = '/Jalr7UtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY';

test.each([
  [{ AWS_SECRET_ACCESS_KEY: SLASHED }, SLASHED, '[AWS_SECRET_ACCESS_KEY]'],
  [{ A_KEY: '/home/me/keys/a.pem' }, '/home/me/keys/a.pem', '/home/me/keys/a.pem'],
  [{ MY_HEADERS: 'Authorization: Bearer Abc-123456' }, 'Abc-123456', '[MY_HEADERS]'],
  [{ MY_HEADERS: 'Accept: text/plain\nX-Api-Key: Abc-123456' }, 'text/plain Abc-123456', 'text/plain [MY_HEADERS]'],
])('with %j, %s is shown as %s', (environment, text, shown) => {
  expect(redactorFor(environment)(text)).toBe(shown);
});

test("a provider's words are masked wherever a worker or an error chain quotes them", () => {
  const said = (key) => ({ transient_error: key, error: { attempts: [key], unhandled: { explanation: key } } });
  expect(redactJson(said('Abc-123456'), redactorFor({ A_KEY: 'Abc-123456' }))).toEqual(said('[A_KEY]'));
});

const KEY = 'sk-test-key-Zq9xK7wLeak42aBcD3fGh5jKlMn0pQr8';

test('a key that another program has cut at either end is masked', () => {
  const redact = redactorFor({ A_KEY: KEY });
  for (let kept = 12; kept < KEY.length; kept += 1)
    expect(redact(`a ${KEY.slice(0, kept)}… b …${KEY.slice(-kept)} c`)).toBe('a [A_KEY]… b …[A_KEY] c');
});

test('another key that begins alike, and the first words of a header, are no pieces', () => {
  const text = 'sk-test-key-another1 Authorization: none';
  expect(redactorFor({ A_KEY: KEY, MY_HEADERS: 'Authorization: Bearer Abc-123456' })(text)).toBe(text);
});
