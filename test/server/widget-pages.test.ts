import { expect, it } from 'vitest';
import { pagePattern } from '../../server/tenants/page-pattern.js';
import { tenantConfigSchema } from '../../shared/config/config.js';

it.each([
  [
    '/pricing',
    ['/pricing', '/pricing/', '/Pricing?utm=a#b'],
    ['/pricing-old', '/pricing/a', '/a/pricing', '/?to=/pricing'],
  ],
  ['/', ['/', '/?a=b', '/#c'], ['/a']],
  ['*', ['/', '/a/b?c'], []],
  ['/shop/*', ['/shop', '/shop/', '/shop/a/b'], ['/shopping', '/']],
  ['/*/cart', ['/de/cart'], ['/cart', '/de?x=/cart']],
  ['/a.html', ['/a.html'], ['/aahtml']],
  ['/über uns', ['/über uns', '/%c3%bcber%20uns'], ['/uber']],
  [
    '/search?q=*&sale=1',
    ['/search?sale=1&x=y&q=lamp'],
    ['/search?q=lamp', '/search?q=a&sale=10', '/search#?q=a&sale=1'],
  ],
  ['/#/cart/*', ['/#/cart', '/?a=b#/cart/2?c'], ['/', '/#/carts']],
  ['https://shop.example:443/cart', ['/cart'], ['https://other.example/cart', 'https://shop.example.net/cart']],
  ['https://*.example/cart', ['/cart'], ['https://a.test/b.example/cart']],
  ['https://bücher.example', ['https://bücher.example/'], ['/']],
])('the pattern %s names the pages that it seems to', (pattern, matching, others) => {
  const matches = (address) => RegExp(pagePattern(pattern), 'i').test(new URL(address, 'https://shop.example').href);
  expect([...matching, ...others].filter(matches)).toEqual(matching);
});

it.each([
  ['pricing', 'must start with "/"'],
  ['/*a*a*a*a*b', 'at most three'],
])('refuses the pattern %s', (url, message) => {
  expect(tenantConfigSchema.safeParse({ widget: { pages: [{ url }] } }).error.issues[0].message).toContain(message);
});
