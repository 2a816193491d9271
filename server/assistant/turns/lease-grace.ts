/**
 * While MongoDB is away nobody can renew a lease. So after an outage, owners that are still alive get time to renew
 * before their turns are taken, and a side effect that they have sent keeps its result.
 */
export class LeaseGrace {
  /** Twice the gap between renewals. */
  readonly #ms: number;
  #unansweredSince: number | undefined;
  #until = 0;

  constructor(leaseMs: number) {
    this.#ms = leaseMs / 2;
  }

  get holds(): boolean {
    return this.#isOutage || Date.now() < this.#until;
  }

  /** Runs a query that recurs, and learns from it whether MongoDB answers. */
  async watch<Result>(query: () => Promise<Result>): Promise<Result> {
    this.#unansweredSince ??= Date.now();
    const result = await query();
    if (this.#isOutage) this.#until = Date.now() + this.#ms;
    this.#unansweredSince = undefined;
    return result;
  }

  get #isOutage(): boolean {
    return this.#unansweredSince !== undefined && Date.now() - this.#unansweredSince > this.#ms / 2;
  }
}
