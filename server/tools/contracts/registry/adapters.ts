import type { Logger } from 'pino';
import type { AgentContract } from '../../../../shared/contract.js';
import { errorFromWire, errorToWire, FoyerError } from '../../../../shared/errors.js';
import type { Protocol } from '../../../../shared/protocols.js';
import { PROTOCOLS } from '../../../../shared/protocols.js';
import { pacer } from '../../../platform/offload/pace.js';
import type { Outbound } from '../../../platform/outbound/outbound.js';
import { type Scrub, scrubber } from '../../../platform/text/scrubber.js';
import type {
  AdapterOptions,
  CallOutcome,
  Discovery,
  DiscoveryRequest,
  ProtocolAdapter,
  ToolCall,
} from '../adapter.js';
import { reviewFindings } from '../review/findings.js';
import { isSignInTool, signedInOutcome, withSignInTool } from '../review/sign-in-tool.js';
import { secretsIn } from '../secrets-in.js';
import { forDiscovery, type GivenAuth, withSignInSettings } from '../sign-in-settings.js';

const DISCOVERY_TIMEOUT_MS = 90_000;
const NO_AUTH = { type: 'none' } as const;

interface AdaptersOptions {
  outboundOf(tenant: string): Promise<Outbound>;
  log: Logger;
}

/** The protocols, each loaded on first use, and apart for each set of host rules. */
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
    outbound?: Outbound,
  ): Promise<Discovery> {
    const controller = new AbortController();
    const late = new FoyerError(
      'unreachable',
      `The agent took over ${DISCOVERY_TIMEOUT_MS / 1000} s to describe itself.`,
    );
    const timer = setTimeout(() => controller.abort(late), DISCOVERY_TIMEOUT_MS);
    this.#discoveries.add(controller);
    const { auth, ...where } = request;
    const scrub = scrubber(secretsIn(request.credential, forDiscovery(auth).auth));
    try {
      const adapter = await this.#adapter(tenant, protocol, outbound);
      const described = await adapter.discover({ ...where, ...forDiscovery(auth), tenant, signal: controller.signal });
      const found = withSignInSettings(described, auth);
      // Whatever the agent calls itself today, it cannot become a version of another.
      const named = { ...found.contract, agent_id: request.agentId ?? found.contract.agent_id };
      return await reviewed(withSignInTool({ ...found, contract: named }), scrub, tenant);
    } catch (error) {
      if (controller.signal.aborted) throw controller.signal.reason;
      throw error instanceof FoyerError && request.credential ? errorFromWire(scrub(errorToWire(error))) : error;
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

  async #adapter(tenant: string, protocol: Protocol, given?: Outbound): Promise<ProtocolAdapter> {
    const outbound = given ?? (await this.#options.outboundOf(tenant));
    if (this.#closed) throw new FoyerError('closed', 'Foyer has been closed.');
    const adapters = this.#loaded.get(outbound) ?? new Map<Protocol, Promise<ProtocolAdapter>>();
    const adapter = adapters.get(protocol) ?? load(protocol, { outbound, log: this.#options.log });
    this.#loaded.set(outbound, adapters.set(protocol, adapter));
    return adapter;
  }
}

async function load(protocol: Protocol, options: AdapterOptions): Promise<ProtocolAdapter> {
  const { createAdapter }: { createAdapter(options: AdapterOptions): ProtocolAdapter } = await import(
    /* @vite-ignore */ `../../${PROTOCOLS[protocol].folder}/adapter.js`
  );
  return createAdapter(options);
}

/** A discovery without its secrets, and with the findings that any protocol can have. Many tools take many laps. */
async function reviewed(
  { contract: { tools, ...rest }, findings }: Discovery,
  scrub: Scrub,
  tenant: string,
): Promise<Discovery> {
  const contract: AgentContract = { ...scrub(rest), tools: [] };
  const all = [...scrub(findings), ...reviewFindings(contract)];
  const blank = { ...contract, display_name: '', description: '', publisher: '', intents: [], auth: NO_AUTH };
  const pace = pacer(tenant);
  for (const given of tools) {
    await pace();
    const tool = scrub(given);
    contract.tools.push(tool);
    all.push(...reviewFindings({ ...blank, tools: [tool] }));
  }
  return { contract, findings: all };
}
