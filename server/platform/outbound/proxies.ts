import { unescape as percentDecoded } from 'node:querystring';
import {
  type buildConnector,
  Dispatcher,
  errors,
  getGlobalDispatcher,
  Pool,
  ProxyAgent,
  setGlobalDispatcher,
} from 'undici';
import { reasonOf } from './connector.js';
import { OutboundError } from './failure.js';
import { proxyFor } from './proxy-variables.js';

const TUNNEL_TIMEOUT_MS = 20_000;

/** Keeps the connections to the proxies that the environment names. */
export class Proxies {
  readonly #agents = new Map<string, ProxyAgent>();
  readonly #options: Pool.Options;

  constructor(options: Pool.Options = {}) {
    this.#options = options;
  }

  /** Undefined when the address is reached directly. */
  agentFor(url: URL): Dispatcher | undefined {
    const proxy = proxyFor(url);
    if (!proxy) return undefined;
    const agent = this.#agents.get(proxy.href) ?? proxyAgent(proxy, this.#options);
    this.#agents.set(proxy.href, agent);
    return agent;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#agents.values()].map((agent) => agent.destroy()));
  }
}

/**
 * For addresses that the admin chose, so it applies no address rules. Each request goes through its proxy, or else
 * through `direct`, which by default is the process's global dispatcher. Idle connections keep no process alive.
 */
export class ProxyDispatcher extends Dispatcher {
  readonly #proxies = new Proxies();
  readonly #direct?: Dispatcher;

  constructor(direct?: Dispatcher) {
    super();
    this.#direct = direct;
  }

  override dispatch(options: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): boolean {
    const agent = this.#proxies.agentFor(new URL(String(options.origin))) ?? this.#direct ?? getGlobalDispatcher();
    return agent.dispatch(options, handler);
  }
}

/** Only for a process that is Foyer's own. A program that embeds Foyer decides for its own requests. */
export function proxyEveryFetch(): void {
  setGlobalDispatcher(new ProxyDispatcher(getGlobalDispatcher()));
}

/** undici reports a proxy's 407 to plain HTTP as an invalid argument. The request went no further than the proxy. */
export function loginRefusal(error: unknown): OutboundError | undefined {
  if (!(error instanceof errors.InvalidArgumentError) || !error.message.includes('(407)')) return undefined;
  const message = 'The proxy answered 407. Put its user name and password in HTTP_PROXY.';
  return new OutboundError('unreachable', message, { sent: false, cause: error });
}

function proxyAgent(proxy: URL, options: Pool.Options): ProxyAgent {
  const login = `${percentDecoded(proxy.username)}:${percentDecoded(proxy.password)}`;
  return new ProxyAgent({
    uri: proxy.origin,
    token: proxy.username ? `Basic ${Buffer.from(login).toString('base64')}` : undefined,
    // Many proxies open tunnels only to port 443, so plain HTTP is handed to them as it is.
    proxyTunnel: false,
    clientFactory: (origin, given) => new Pool(origin, { ...given, headersTimeout: TUNNEL_TIMEOUT_MS }),
    factory: (origin, given) => {
      // undici types these options as `object`, and always gives a connector.
      const { connect } = given as { connect: buildConnector.connector };
      return new Pool(origin, { ...options, connect: explaining(connect, proxy) });
    },
  });
}

/** A failure to connect means that nothing was sent, which the caller of an action needs to know. */
function explaining(connect: buildConnector.connector, proxy: URL): buildConnector.connector {
  return (options, callback) =>
    connect(options, (error, socket) => {
      if (!error) return callback(null, socket);
      const status = /^Proxy response \((\d+)\)/.exec(error.message)?.[1];
      const way = options.host === proxy.host ? 'the proxy' : `${options.host} through the proxy`;
      const message = `Could not reach ${way} at ${proxy.host}: ${status ? `it answered ${status}` : reasonOf(error)}.`;
      callback(new OutboundError('unreachable', message, { sent: false, cause: error }), null);
    });
}
