import { fileURLToPath } from 'node:url';
import type { Plugin } from 'vite';

/** Modules of Socket.IO's client, and what the browser build has in their place. */
const MODULES: [RegExp, string][] = [
  [
    /socket\.io-client\/build\/esm\/index\.js$/,
    `import { Manager } from './manager.js';
     export const io = (origin, options) => new Manager(origin, options).socket('/', options);`,
  ],
  [
    /engine\.io-client\/build\/esm\/transports\/index\.js$/,
    `import { Fetch } from './polling-fetch.js';
     import { WS } from './websocket.js';
     export const transports = { websocket: WS, polling: Fetch };`,
  ],
  [
    /engine\.io-client\/build\/esm\/contrib\/parseuri\.js$/,
    `export function parse(address) {
       const { protocol, hostname, port } = new URL(address);
       return { source: address, protocol: protocol.slice(0, -1), host: hostname.replace(/[[\\]]/g, ''), port };
     }`,
  ],
  [/engine\.io-client\/build\/esm\/transports\/(polling-xhr|webtransport)\.js$/, 'export let XHR, WT;'],
  [
    /engine\.io-parser\/build\/esm\/encodePacket\.browser\.js$/,
    `import { PACKET_TYPES } from './commons.js';
     export const encodePacket = ({ type, data }, _, done) => done(PACKET_TYPES[type] + (data || ''));
     export let encodePacketToBinary;`,
  ],
  [
    /engine\.io-parser\/build\/esm\/decodePacket\.browser\.js$/,
    `import { ERROR_PACKET, PACKET_TYPES_REVERSE as types } from './commons.js';
     export const decodePacket = (text) => (types[text[0]] ? { type: types[text[0]], data: text.slice(1) } : ERROR_PACKET);`,
  ],
];

/**
 * Methods that Foyer's client cannot reach, which a bundler cannot tell. It uses no catch-all listeners, flags or `retries`,
 * and it tries the WebSocket first, so there is never a connection to upgrade.
 */
const UNUSED =
  /^ {4}(?:emitWithAck|(?:on|off|prepend|listeners)Any(?:Outgoing)?|_addToQueue|_probe|_filterUpgrades|pause|compress|get volatile)\([^)]*\) \{(?: \}|.*?^ {4}\})/gms;

/** Methods that are still called, but have nothing to do without those. */
const IDLE = /^( {4}(?:_drainQueue|notifyOutgoingListeners))\(.*?^ {4}\}/gms;

/** Options that Foyer's client never sets, and state that only they lead to. The minifier drops the branches behind them. */
const NEVER_SET = new RegExp(
  `\\b(?:${[
    '(?:this\\._?)?opts\\.(?:autoUnref|closeOnBeforeunload|extraHeaders|forceBase64|host|parser|protocols|rememberUpgrade|retries|transportImplementations|upgrade|useNativeTimers|withCredentials)',
    'this\\.(?:socket\\._cookieJar|_anyListeners|_beforeunloadEventListener|_pid|flags\\.volatile|upgrading)',
  ].join('|')})\\b(?! =[^=])`,
  'g',
);

function trim(code: string): string {
  return code
    .replace(UNUSED, '')
    .replace(IDLE, '$1() {}')
    .replace(NEVER_SET, 'undefined')
    .replace('this._filterUpgrades(data.upgrades)', '[]')
    .replace(/const opts = isReactNative.*?;/s, 'const opts = {};')
    .replace(/return !isReactNative.*?;/s, 'return new WebSocketCtor(uri);')
    .replace(/^const isReactNative =.*?;/ms, '')
    .replace(/"It seems you are trying.*?"/, '"Not a Socket.IO 4 server"');
}

/**
 * Foyer's events are JSON, over a WebSocket or polling. This leaves out Socket.IO's binary framing, WebTransport and
 * XMLHttpRequest, which are a quarter of its weight. The Node client is not built this way.
 */
export function textOnlySocket(): Plugin {
  return {
    name: 'foyer:text-only-socket',
    enforce: 'pre',
    resolveId(source) {
      if (source === 'socket.io-parser') return fileURLToPath(new URL('./json-packets.ts', import.meta.url));
    },
    load: (id) => MODULES.find(([path]) => path.test(id))?.[1],
    transform: (code, id) => (id.includes('.io-client/build/esm/') ? trim(code) : undefined),
  };
}
