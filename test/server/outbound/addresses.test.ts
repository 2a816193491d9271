import { describe, expect, it } from 'vitest';
import { addressRules } from '../../../server/platform/outbound/addresses.js';

// The rules are a pure function: nothing here opens a socket.
const judge = (allowHosts, address, host = 'api.example', port = 443) =>
  addressRules(allowHosts)({ host, address, port });

describe('address rules', () => {
  it.each(
    Object.entries({
      loopback: ['127.0.0.1', '127.255.0.9', '::1', '::ffff:127.0.0.1', '::ffff:7f00:1', '64:ff9b::7f00:1'],
      private: ['10.0.0.1', '172.16.0.1', '172.31.255.255', '192.168.1.1', '100.64.0.1', 'fd00::1', '::ffff:10.0.0.1'],
      'link-local': ['169.254.0.1', '169.254.255.254', 'fe80::1', 'fe80::1%eth0', '64:ff9b::a9fe:1'],
      reserved: [
        '0.0.0.0',
        '0.1.2.3',
        '::',
        '224.0.0.1',
        '255.255.255.255',
        '240.0.0.1',
        '198.18.0.1',
        '192.0.0.1',
        'ff02::1',
        'fec0::1',
        '2002:7f00:1::',
        '2001::1',
        '64:ff9b:1::1',
        '168.63.129.16',
      ],
      malformed: ['', 'example.com'],
    }),
  )('refuses %s addresses', (kind, addresses) => {
    expect(addresses.map((address) => judge([], address))).toEqual(addresses.map(() => kind));
  });

  it.each(['93.184.216.34', '172.32.0.1', '100.128.0.1', '2606:4700::1', '::ffff:93.184.216.34', '64:ff9b::5db8:d822'])(
    'admits the public address %s',
    (address) => expect(judge([], address)).toBeUndefined(),
  );

  it.each([
    ['127.0.0.1', ['::ffff:127.0.0.1'], ['127.0.0.2']],
    ['::1', ['0:0:0:0:0:0:0:1'], ['127.0.0.1']],
    ['[::1]:8080', ['::1', 'a', 8080], ['::1', 'a', 8081]],
    ['10.1.0.0/16', ['10.1.2.3'], ['10.2.0.1']],
    ['API.internal', ['10.0.0.1', 'api.internal.'], ['10.0.0.1', 'api.internal.example']],
    ['*.internal', ['10.0.0.1', 'a.b.internal'], ['10.0.0.1', 'notinternal']],
    ['api.internal:443', ['10.0.0.1', 'api.internal'], ['10.0.0.1', 'api.internal', 22]],
  ])('lets %s through, and no more', (entry, allowed, refused) => {
    expect(judge([entry], ...allowed)).toBeUndefined();
    expect(judge([entry], ...refused)).toBeDefined();
  });

  it.each(['http://api.internal', '*', '', '10.0.0.0/40'])('explains the entry "%s"', (entry) => {
    expect(() => addressRules([entry])).toThrow(/allowHosts has .* Write a host/);
  });
});
