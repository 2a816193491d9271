import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { FoyerError } from '../../../shared/errors.js';
import type { Absence } from '../../../shared/office-hours.js';
import { type Conversation, hasWork } from '../../conversations/conversation.js';
import { type Conversations, newId } from '../../conversations/conversations.js';
import { lastChanges } from '../../conversations/reading.js';
import { isDatabaseUnavailable } from '../../platform/database/errors.js';
import { repeat } from '../../platform/repeat.js';
import { expireApprovals } from './approvals.js';
import { expireHandoff, isOverdue } from './handoffs.js';
import { LeaseGrace } from './lease-grace.js';
import { expireCards, reclaim, runningTurn, startNext } from './lifecycle.js';
import { type Audience, TurnRun } from './turn-run.js';
import type { TurnSource } from './turn-source.js';

/** The end time of a lease that its owner has given up. */
const RELEASED = 1;
const SWEEP_BATCH = 200;
const LONGEST_SWEEP_GAP_MS = 1000;
const ORPHAN_GAP_MS = 5000;

interface Worker {
  id: string;
  owner: string;
  /** The conversation as this process last saw it. */
  latest: Conversation;
  run?: TurnRun;
  done?: Promise<void>;
}

export interface TurnsOptions {
  conversations: Conversations;
  source: Pick<TurnSource, 'prepare'>;
  audience: Audience;
  leaseMs: number;
  /** A tenant's turn has begun (1) or stopped (-1) running here. */
  countTurn(tenant: string, change: 1 | -1): void;
  /** Undefined within the tenant's office hours. */
  absenceOf(tenant: string): Promise<Absence | undefined>;
  log: Logger;
}

/** Decides who runs a conversation's turns, and when: takes leases, keeps them, and picks up work whose owner died. */
export class Turns {
  readonly #options: TurnsOptions;
  readonly #process = newId();
  /** The lease owners of this process that are being claimed or are at work. */
  readonly #owners = new Set<string>();
  readonly #workers = new Map<string, Worker>();
  /** Abandoned runs whose actions are still under way. */
  readonly #lingering = new Set<Promise<void>>();
  readonly #loops: (() => Promise<void>)[] = [];
  readonly #grace: LeaseGrace;
  /** Conversations that could not be resumed. They stay due, so they rest for a while, or they could fill every sweep. */
  readonly #resting = new LRUCache<string, true>({ max: 10_000, ttl: 30_000 });
  #claims = 0;
  #draining = false;
  #stopped = false;

  constructor(options: TurnsOptions) {
    this.#options = options;
    this.#grace = new LeaseGrace(options.leaseMs);
    options.conversations.onCommit(({ conversation }) => this.#observe(conversation));
  }

  get draining(): boolean {
    return this.#draining;
  }

  get running(): number {
    return this.#workers.size;
  }

  /** `alone`: no other process can be using the database, so every lease found in it is a dead owner's. */
  async start(alone: boolean): Promise<void> {
    const { conversations, leaseMs, log } = this.#options;
    const { orphans } = conversations.looseEnds;
    if (alone) await Promise.all([conversations.expireLeases(), orphans.sweep(true)]);
    this.#loops.push(
      repeat('Reporting lost actions', ORPHAN_GAP_MS, log, () => orphans.sweep()),
      repeat('Renewing leases', leaseMs / 4, log, () => this.#renew()),
      repeat('The sweep', Math.min(LONGEST_SWEEP_GAP_MS, leaseMs / 4), log, () => this.#sweep()),
    );
  }

  /** Changes a conversation. If that leaves work with no owner, the same write takes the lease and starts the turn. */
  async change(id: string, change: (conversation: Conversation) => void | Promise<void>): Promise<Conversation> {
    const owner = `${this.#process}.${++this.#claims}`;
    this.#owners.add(owner);
    let claimed = false;
    try {
      const conversation = await this.#options.conversations.update(id, async (draft) => {
        expireCards(draft);
        if (isOverdue(draft)) expireHandoff(draft, await this.#options.absenceOf(draft.tenant));
        expireApprovals(draft);
        await change(draft);
        if (this.#draining || this.#isOwned(draft) || !(hasWork(draft) || draft.lease)) return;
        draft.lease = { owner, until: Date.now() + this.#options.leaseMs };
        reclaim(draft);
        startNext(draft);
      });
      claimed = conversation.lease?.owner === owner;
      if (claimed) this.#hire({ id, owner, latest: conversation });
      return conversation;
    } finally {
      if (!claimed) this.#owners.delete(owner);
    }
  }

  /** Another process has changed or deleted this conversation. */
  async refresh(id: string): Promise<void> {
    const worker = this.#workers.get(id);
    if (!worker) return;
    try {
      this.#observe(await this.#options.conversations.read(id));
    } catch (error) {
      if (error instanceof FoyerError) worker.run?.abandon();
    }
  }

  /** Sends the whole draft, if the reply is being written here. Returns whether it is. */
  publish(id: string): boolean {
    const worker = this.#workers.get(id);
    worker?.run?.publish();
    return worker !== undefined;
  }

  /**
   * Lets running turns reach a pause for up to `graceMs`, then leaves the rest to the next owner. An action that has
   * been sent is waited for beyond that, up to its own time limit, so that its outcome is known.
   */
  async drain(graceMs: number): Promise<void> {
    this.#draining = true;
    const { conversations } = this.#options;
    const timer = new AbortController();
    const finished = (async () => {
      await conversations.flush();
      while (this.#workers.size > 0) await Promise.all([...this.#workers.values()].map(({ done }) => done));
    })();
    await Promise.race([finished, sleep(graceMs, undefined, { signal: timer.signal }).catch(() => {})]);
    timer.abort();
    this.#stopped = true;
    const left = [...this.#workers.values()];
    const release = (workers: Worker[]): Promise<void> => conversations.renew(workers, RELEASED).catch(() => {});
    await Promise.all(
      left.map(async (worker) => {
        if (!worker.run) return;
        await worker.run.windDown();
        await worker.done;
        await release([worker]);
      }),
    );
    await Promise.all(this.#lingering);
    await Promise.all(this.#loops.map((stop) => stop()));
    // Once more, since a renewal may have crossed a release.
    if (left.length > 0) await release(left);
    await conversations.flush();
  }

  #isOwned({ lease }: Conversation): boolean {
    if (!lease) return false;
    if (lease.owner.startsWith(this.#process)) return this.#owners.has(lease.owner);
    return lease.until > Date.now() || (lease.until !== RELEASED && this.#grace.holds);
  }

  #observe(conversation: Conversation): void {
    const worker = this.#workers.get(conversation.id);
    // Around a failover a read can go back in time, and a run that began from there would not know what it had sent.
    if (!worker || conversation.seq < worker.latest.seq) return;
    worker.latest = conversation;
    worker.run?.observe(conversation);
  }

  #hire(worker: Worker): void {
    this.#workers.get(worker.id)?.run?.abandon();
    this.#workers.set(worker.id, worker);
    this.#options.countTurn(worker.latest.tenant, 1);
    worker.done = this.#work(worker)
      .catch((error: unknown) =>
        this.#options.log.error({ err: error, conversation: worker.id }, 'A turn could not start'),
      )
      .finally(() => {
        this.#owners.delete(worker.owner);
        this.#options.countTurn(worker.latest.tenant, -1);
        if (this.#workers.get(worker.id) === worker) this.#workers.delete(worker.id);
      });
  }

  async #work(worker: Worker): Promise<void> {
    const { conversations, source, audience } = this.#options;
    const { owner } = worker;
    const ownTurn = (): ReturnType<typeof runningTurn> =>
      worker.latest.lease?.owner === owner && !this.#stopped ? runningTurn(worker.latest) : undefined;
    for (let next = ownTurn(); next; next = ownTurn()) {
      const prepared = await source.prepare(worker.latest, next);
      const turn = ownTurn();
      if (turn?.id !== next.id) return;
      const conversation = worker.latest;
      const log = this.#options.log.child({
        tenant: conversation.tenant,
        conversation: conversation.id,
        turn: turn.id,
      });
      const { cardLives } = prepared;
      const run = new TurnRun({
        conversations,
        conversation,
        turn,
        owner,
        cardLives,
        audience,
        log,
        mayStartNext: () => !this.#draining,
      });
      worker.run = run;
      const left = await run.execute(() => prepared.orchestrate(run, log));
      worker.run = undefined;
      if (!left) return this.#linger(run, log);
      if (left.turns.find(({ id }) => id === turn.id)?.status === 'ended') prepared.ended(left);
    }
  }

  #linger(run: TurnRun, log: Logger): void {
    const reported = run
      .reportOrphans()
      .catch((error: unknown) => log.error({ err: error }, "An action's outcome could not be recorded"))
      .finally(() => this.#lingering.delete(reported));
    this.#lingering.add(reported);
  }

  async #renew(): Promise<void> {
    const workers = [...this.#workers.values()];
    if (workers.length === 0) return;
    const { conversations, leaseMs } = this.#options;
    for (const { run } of workers) run?.failIfStuck();
    await conversations.renew(workers, Date.now() + leaseMs);
    // Word of another process's write normally comes at once. This is for when it is lost.
    const ids = workers.map(({ id }) => id);
    const stored = await lastChanges(conversations, ids);
    const behind = workers.filter(({ id, latest }) => (stored.get(id)?.seq ?? Number.POSITIVE_INFINITY) > latest.seq);
    await Promise.all(behind.map(({ id }) => this.refresh(id)));
  }

  async #sweep(): Promise<void> {
    if (this.#draining) return;
    const { conversations, log } = this.#options;
    const resume = (id: string): Promise<unknown> =>
      this.change(id, () => {}).catch((error: unknown) => {
        if (!isDatabaseUnavailable(error)) this.#resting.set(id, true);
        log.warn({ err: error, conversation: id }, 'A conversation could not be resumed');
      });
    const due = await this.#grace.watch(() => conversations.due(SWEEP_BATCH, [...this.#resting.keys()]));
    await Promise.all(due.map(resume));
  }
}
