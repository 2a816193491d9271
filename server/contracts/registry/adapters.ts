import type { Logger } from 'pino';
import { errorFromWire, errorToWire, FoyerError } from '../../../shared/errors.js';
import type { CallOutcome, Credential, Discovery, DiscoveryRequest, ProtocolAdapter, ToolCall } from '../adapter.js';
import type { Protocol } from '../contract.js';
import type { Outbound } from '../outbound/outbound.js';
import { reviewFindings } from '../review/findings.js';
import { isSignInTool, signedInOutcome, withSignInTool } from '../review/sign-in-tool.js';
import { forDiscovery, type GivenAuth, withSignInSettings } from '../sign-in-settings.js';

const DISCOVERY_TIMEOUT_MS = 90_000;
/** Anything shorter would also match ordinary words. */
const MIN_SECRET_CHARS = 12;

interface AdaptersOptions {
  outboundOf(tenant: string): Promise<Outbound>;
  log: Logger;
}

/** The three protocols, each loaded on first use, and apart for each set of host rules. */
export class Adapters {
  readonly #options: AdaptersOptions;
  readonly #loaded = new Map<Outbound, Map<Protocol, Promise<ProtocolAdapter>>>();
  readonly #discoveries = new Set<AbortController>();
  #closed = false;

  constructor(options: AdaptersOptions) {
    this.#options = options;
  }

  async discover(
    tenant: string,
    protocol: Protocol,
    request: Omit<DiscoveryRequest, 'signal' | 'auth'> & { auth?: GivenAuth },
  ): Promise<Discovery> {
    const controller = new AbortController();
    const late = new FoyerError(
      'unreachable',
      `The agent took over ${DISCOVERY_TIMEOUT_MS / 1000} s to describe itself.`,
    );
    const timer = setTimeout(() => controller.abort(late), DISCOVERY_TIMEOUT_MS);
    this.#discoveries.add(controller);
    try {
      const adapter = await this.#adapter(tenant, protocol);
      const { auth, ...where } = request;
      const described = await adapter.discover({ ...where, ...forDiscovery(auth), signal: controller.signal });
      const found = redacted(withSignInSettings(described, auth), request.credential);
      // Whatever the agent calls itself today, it cannot become a version of another.
      const named = { ...found.contract, agent_id: request.agentId ?? found.contract.agent_id };
      const { contract, findings } = withSignInTool({ ...found, contract: named });
      return { contract, findings: [...findings, ...reviewFindings(contract)] };
    } catch (error) {
      if (controller.signal.aborted) throw controller.signal.reason;
      throw error instanceof FoyerError && request.credential
        ? errorFromWire(redacted(errorToWire(error), request.credential))
        : error;
    } finally {
      clearTimeout(timer);
      this.#discoveries.delete(controller);
    }
  }

  async call(tenant: string, call: ToolCall): Promise<CallOutcome> {
    if (isSignInTool(call.tool)) return signedInOutcome(call.contract);
    if (this.#closed) return { status: 'refused', reason: 'The server is shutting down.', unreachable: true };
    return (await this.#adapter(tenant, call.contract.protocol)).call(call);
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const controller of this.#discoveries) controller.abort(new FoyerError('closed', 'Foyer has been closed.'));
    const loaded = [...this.#loaded.values()].flatMap((adapters) => [...adapters.values()]);
    await Promise.allSettled(loaded.map(async (adapter) => (await adapter).close()));
  }

  async #adapter(tenant: string, protocol: Protocol): Promise<ProtocolAdapter> {
    const outbound = await this.#options.outboundOf(tenant);
    if (this.#closed) throw new FoyerError('closed', 'Foyer has been closed.');
    const adapters = this.#loaded.get(outbound) ?? new Map<Protocol, Promise<ProtocolAdapter>>();
    const adapter = adapters.get(protocol) ?? load(protocol, { outbound, log: this.#options.log });
    this.#loaded.set(outbound, adapters.set(protocol, adapter));
    return adapter;
  }
}

async function load(protocol: Protocol, options: { outbound: Outbound; log: Logger }): Promise<ProtocolAdapter> {
  if (protocol === 'sdk_api') return (await import('../openapi/adapter.js')).createOpenApiAdapter(options);
  if (protocol === 'mcp_remote') return (await import('../mcp/adapter.js')).createMcpAdapter(options);
  return (await import('../a2a/adapter.js')).createA2aAdapter(options);
}

/** An agent may echo the credential that it was read with, and what it says goes on to models, logs and the database. */
function redacted<Shape>(value: Shape, credential: Credential | undefined): Shape {
  const secrets = Object.values({ ...credential?.headers, ...credential?.query })
    .map((header) => header.slice(header.indexOf(' ') + 1))
    .filter((secret) => secret.length >= MIN_SECRET_CHARS);
  if (secrets.length === 0) return value;
  const hide = (text: string): string => secrets.reduce((rest, secret) => rest.replaceAll(secret, '[hidden]'), text);
  return JSON.parse(JSON.stringify(value), (_key, inner) => (typeof inner === 'string' ? hide(inner) : inner));
}
