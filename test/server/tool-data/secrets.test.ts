import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scrubber } from '../../../server/platform/text/scrubber.js';
import { secretsIn } from '../../../server/tools/contracts/secrets-in.js';

const KEY = 'k3y/with+signs=and&more';

describe('which headers are secrets', () => {
  const basic = (pair) => `Basic ${Buffer.from(pair).toString('base64')}`;
  const scrubbed = (name, value, text) => scrubber(secretsIn({ headers: { [name]: value } }))(text);

  it.each([
    ['Stripe-Version', '2025-03-31.basil'],
    ['Stripe-Account', 'acct_1A2b3C4d5E6f7G8h'],
    ['X-Store-Id', '7c9e6679-7425-40de-944b-e07fc1f90ae7'],
    ['X-Shop-Id', '507f1f77bcf86cd799439011'],
    ['X-Shop', 'acme-outdoor.myshopify.com'],
    ['X-Auth-Mode', 'production'],
    ['X-Plan', 'enterprise'],
    ['X-Since', '2024-06-20T00:00:00Z'],
    ['Accept-Language', 'en-GB'],
    ['Cookie', 'locale=en-GB; currency=EUR'],
  ])('keeps %s: %s', (name, value) => {
    expect(scrubbed(name, value, value)).toBe(value);
  });

  it.each([
    ['Authorization', 'Bearer abcd', 'abcd'],
    ['Authorization', 'SSWS 00abcdef', '00abcdef'],
    ['Authorization', 'Token token="s3cr3t", realm="shop"', 's3cr3t'],
    ['Authorization', basic('shop:open sesame'), 'open+sesame'],
    ['Authorization', basic('sk_test_4eC39:'), 'sk_test_4eC39'],
    ['X-ApiKey', 'swordfish', 'swordfish'],
    ['X-Partner', 'f3a9c1d27be04455', 'f3a9c1d27be04455'],
    ['X-Shop', 'sk_live_51Hx9aQ2b', 'sk_live_51Hx9aQ2b'],
    ['X-Account', '3f9a1c7e5b2d4e6f8a0b', '3f9a1c7e5b2d4e6f8a0b'],
    ['X-Client-Id', '9f8e7d6c5b4a39281706f5e4d3c2b1a0', '9f8e7d6c5b4a39281706f5e4d3c2b1a0'],
    ['X-App-Id', 'xoxb-1234-5678-abcdEFGH', 'xoxb-1234-5678-abcdEFGH'],
    [
      'X-Reply-Url',
      'https://hooks.example/T01/a1B2c3D4e5F6g7H8i9J0k1L2',
      'https://hooks.example/T01/a1B2c3D4e5F6g7H8i9J0k1L2',
    ],
    ['X-Session-Id', '81726354', '81726354'],
    ['Cookie', 'locale=en-GB; sid=a%20b%2Cc', 'a b,c'],
  ])('hides %s: %s', (name, value, echo) => {
    expect(scrubbed(name, value, `Got ${echo}.`)).toBe('Got [hidden].');
  });

  it.each([
    ['X-Door', 'swordfish'],
    ['X-Access', 'correct horse battery'],
    ['X-Tenant', '7c9e6679-7425-40de-944b-e07fc1f90ae7'],
  ])('hides %s: %s, which may be either, where the request is quoted', (name, value) => {
    const quotes = (held) => [
      { headers: { [name.toLowerCase()]: held } },
      { [`HTTP_${name.toUpperCase().replace('-', '_')}`]: [held] },
      `GET / HTTP/1.1\r\n${name}: ${held}`,
      `The value '${held}' is not valid for ${name}.`,
    ];
    expect(quotes(value).map((quote) => scrubbed(name, value, quote))).toEqual(quotes('[hidden]'));
    expect(scrubbed(name, value, { door: value, tenant: value })).toEqual({ door: value, tenant: value });
  });

  it('keeps a version where the request is quoted', () => {
    const echo = { 'x-api-version': '2024-06-20' };
    expect(scrubbed('X-Api-Version', '2024-06-20', echo)).toEqual(echo);
  });
});

describe('the scrubber', () => {
  it('hides a short secret only where it stands alone, as text or as a number', () => {
    const result = { said: 'key=123456&x', pin: 123456, id: 'ORD-123456-7', long: 91234567, url: '?k%3D123456' };
    expect(scrubber(['123456'])(result)).toEqual({
      ...result,
      said: 'key=[hidden]&x',
      pin: '[hidden]',
      url: '?k%3D[hidden]',
    });
  });

  it('hides any secret in the spellings that servers echo', () => {
    const spellings = [
      (secret) => secret,
      encodeURIComponent,
      (secret) => encodeURIComponent(encodeURIComponent(secret)),
      (secret) => encodeURIComponent(secret).replace(/%../g, (escaped) => escaped.toLowerCase()),
      (secret) => new URLSearchParams({ '': secret }).toString().slice(1),
      (secret) => JSON.stringify(secret).slice(1, -1).replaceAll('/', '\\/').replaceAll('+', '\\u002B'),
      (secret) => secret.replaceAll('&', '&amp;').replace(/[<>"'/]/g, (mark) => `&#${mark.charCodeAt(0)};`),
      (secret) => Buffer.from(secret).toString('base64url'),
    ];
    fc.assert(
      fc.property(fc.string({ minLength: 12, maxLength: 60 }), fc.constantFrom(...spellings), (secret, spell) => {
        expect(scrubber([secret])(`«${spell(secret)}»`)).toBe('«[hidden]»');
      }),
      { seed: 13, numRuns: 300 },
    );
  });

  it.each(['', 'a', 'Bearer  '])('hides a secret inside longer base64, after %j', (before) => {
    const echo = Buffer.from(`${before}${KEY}!`).toString('base64');
    expect(scrubber([KEY])(echo)).toMatch(/^.{0,11}\[hidden\].{0,5}$/);
  });
});
