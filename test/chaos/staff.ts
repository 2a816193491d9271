import { setTimeout as sleep } from 'node:timers/promises';
import type { Approval, TenantApi } from 'foyer-chat/admin';
import { type Random, seeded } from './random.js';

/** One press of Approve or Decline. `stored` is false if it was refused, and absent if no answer came. */
export interface Decision {
  cardId: string;
  approve: boolean;
  at: number;
  stored?: boolean;
}

const NAMES = ['Ana', 'Bo'];
const PASSING = ['database_unavailable', 'unreachable', 'rate_limited'];

export const cardIdOf = ({ id, conversationId }: Approval) => id.slice(conversationId.length + 1);

/** Two members of staff who work through the approvals over HTTP, often press at once, and leave some waiting. */
export class Staff {
  readonly decisions: Decision[] = [];
  readonly #approvals: TenantApi['approvals'];
  readonly #seed: number;
  readonly #random: Random;

  constructor(approvals: TenantApi['approvals'], seed: number) {
    this.#approvals = approvals;
    this.#seed = seed;
    this.#random = seeded(seed, 'staff');
  }

  /** `pauseMs` is the longest wait between two looks at the queue. */
  async work(goesOn: () => boolean, pauseMs: number) {
    while (goesOn()) {
      await sleep(this.#random.between(0, pauseMs));
      const isWanted = ({ arguments: { ref } }: Approval) => seeded(this.#seed, `${ref}`).chance(0.9);
      await Promise.all(((await this.queue()) ?? []).filter(isWanted).map((approval) => this.#decide(approval)));
    }
  }

  /** Every page of it, or nothing while Foyer cannot be reached. */
  async queue(after?: string): Promise<Approval[] | undefined> {
    const page = await this.#approvals.list({ after, limit: 20 }).catch(unlessPassing);
    const rest = page?.next ? await this.queue(page.next) : [];
    return page && rest && [...page.approvals, ...rest];
  }

  async #decide(approval: Approval) {
    const press = async (operator: string) => {
      const approve = this.#random.chance(0.8);
      const decision: Decision = { cardId: cardIdOf(approval), approve, at: performance.now() };
      this.decisions.push(decision);
      decision.stored = await this.#approvals.decide(approval.id, { approve, operator }).then(
        () => true,
        (error) => (error.code === 'conflict' ? false : unlessPassing(error)),
      );
    };
    await Promise.all(NAMES.slice(0, this.#random.between(1, 2)).map(press));
  }
}

function unlessPassing(error: Error & { code: string }): undefined {
  if (!PASSING.includes(error.code)) throw error;
}
