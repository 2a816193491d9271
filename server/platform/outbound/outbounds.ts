import { createOutbound, type Outbound } from './outbound.js';

/** One `Outbound` for each list of private hosts, so that no tenant rides on a connection that another was allowed. */
export class Outbounds {
  readonly #byHosts = new Map<string, Outbound>();

  allowing(allowHosts: readonly string[]): Outbound {
    const key = JSON.stringify(allowHosts.toSorted());
    const outbound = this.#byHosts.get(key) ?? createOutbound({ allowHosts });
    this.#byHosts.set(key, outbound);
    return outbound;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#byHosts.values()].map((outbound) => outbound.close()));
  }
}
