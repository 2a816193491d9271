import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, it } from 'vitest';
import { type ChaosSettings, runChaos } from '../../chaos/chaos.js';
import { cardsOf, check, type Evidence, saysUnknown } from '../../chaos/checker.js';
import { Children } from '../../chaos/children.js';
import { proxyDatabase } from '../../chaos/tcp-proxy.js';
import { testMongoUri } from '../../support/database.js';
import { partsOf } from '../../support/foyer.js';

const LIMIT_MS = 420_000;
const SHORT = {
  seed: 1,
  processes: 2,
  customers: 10,
  leaseSeconds: 2,
  pauseMs: 400,
  limitMs: 240_000,
  sabotage: false,
};

/** The chaos run without nginx and a replica set of its own. */
async function shortRun(settings: Pick<ChaosSettings, 'turns' | 'faults'> & Partial<ChaosSettings>) {
  const folder = await mkdtemp(join(tmpdir(), 'foyer chaos '));
  const children = new Children();
  const database = await proxyDatabase(testMongoUri());
  const outage = async () => {
    database.down();
    await sleep(1000);
    database.up();
  };
  try {
    const ground = { children, folder, mongoUri: database.uri, databaseFaults: { outage } };
    return await runChaos({ ...SHORT, ...settings }, { ...ground, front: async (ports) => ports, progress: () => {} });
  } finally {
    await children.close();
    database.close();
    await rm(folder, { recursive: true });
  }
}

describe('a short chaos run', () => {
  let run: Awaited<ReturnType<typeof runChaos>>;
  beforeAll(async () => {
    run = await shortRun({ turns: 120, faults: 7 });
  }, LIMIT_MS);

  it('keeps every invariant through every kind of fault', () => {
    expect(Object.entries(run.broken).filter(([, cases]) => cases.length > 0)).toEqual([]);
    expect(run.faults).toHaveLength(7);
    expect(run.turns).toBeGreaterThanOrEqual(120);
    expect(run.evidence.customers.some(({ stored }) => stored.some(saysUnknown))).toBe(true);
  });

  /** A payment that went through, in a copy of the evidence. */
  function payment(tool = 'pay') {
    const evidence: Evidence = structuredClone(run.evidence);
    for (const customer of evidence.customers) {
      for (const reply of customer.stored.filter((message) => !saysUnknown(message))) {
        const card = cardsOf(reply).at(-1);
        const entry = evidence.ledger.find(({ arguments: { ref } }) => ref === card?.arguments?.ref);
        if (entry?.tool === tool && entry.applied) return { evidence, customer, reply, card, entry };
      }
    }
    throw new Error('No payment went through.');
  }

  it.each<[string, (found: ReturnType<typeof payment>) => unknown]>([
    ['acknowledged messages lost', ({ customer }) => customer.stored.shift()],
    ['messages doubled or out of order', ({ customer: { stored } }) => stored.push({ ...stored[0], position: 1e6 })],
    ['actions run twice', ({ evidence, entry }) => evidence.ledger.push(entry)],
    ['actions run unconfirmed, or not as their card said', ({ entry }) => entry.arguments.amount++],
    ['actions run unconfirmed, or not as their card said', ({ entry }) => Object.assign(entry, { at: 0 })],
    ['actions run unconfirmed, or not as their card said', ({ customer }) => customer.accepted.clear()],
    ['card answers lost or changed', ({ card }) => Object.assign(card, { status: 'declined' })],
    ['confirmed actions dropped or misreported', ({ entry }) => Object.assign(entry, { applied: false })],
    ['turns stuck', ({ reply }) => Object.assign(reply, { status: 'working' })],
    ['turns stuck', ({ customer }) => Object.assign(customer, { hasWork: true })],
    ['transcripts that differ from the database', ({ customer }) => customer.transcripts[0].pop()],
  ])('has a checker that finds %s (%#)', (invariant, spoil) => {
    const found = payment();
    spoil(found);
    expect(check(found.evidence)[invariant]).not.toEqual([]);
  });

  it.each<[string, (found: ReturnType<typeof payment>) => unknown]>([
    ['actions run twice', ({ evidence, entry }) => evidence.ledger.push({ ...entry, key: 'another load' })],
    ['page tools run in a tab where the customer did not act', ({ entry }) => Object.assign(entry, { tab: 'other' })],
    ['actions run unconfirmed, or not as their card said', ({ entry }) => entry.arguments.amount++],
    ['confirmed actions dropped or misreported', ({ entry }) => Object.assign(entry, { applied: false })],
  ])('has a checker that finds %s for a page tool (%#)', (invariant, spoil) => {
    const found = payment('cart');
    spoil(found);
    expect(check(found.evidence)[invariant]).not.toEqual([]);
  });

  it('has a checker that finds a silent page reported as refusing', () => {
    const { evidence, reply, entry } = payment('cart');
    entry.applied = false;
    Object.assign(
      partsOf(reply, 'activity').find(({ tool }) => tool),
      { status: 'refused' },
    );
    expect(check(evidence)['confirmed actions dropped or misreported']).not.toEqual([]);
  });

  const decision = (cardId, approve) => ({ cardId, approve, at: 0, stored: true });
  it.each<[string, (found: ReturnType<typeof payment>) => unknown]>([
    ['actions run unapproved, or not as staff saw them', ({ evidence }) => evidence.decisions.splice(0)],
    ['actions run unapproved, or not as staff saw them', ({ card }) => Object.assign(card, { status: 'pending' })],
    ['actions run unapproved, or not as staff saw them', ({ card }) => card.arguments.amount++],
    ['actions run unapproved, or not as staff saw them', ({ entry }) => Object.assign(entry, { at: 0 })],
    [
      'decisions lost, changed or doubled',
      ({ evidence, card }) => evidence.decisions.unshift(decision(card.id, false)),
    ],
    [
      'decisions lost, changed or doubled',
      ({ evidence, card }) => evidence.decisions.push(decision(card.id, true), decision(card.id, true)),
    ],
    ['approvals missing from the queue, or left in it', ({ card }) => Object.assign(card, { status: 'superseded' })],
    ['approvals missing from the queue, or left in it', ({ evidence, card }) => evidence.queue.push(card.id)],
    ['confirmed actions dropped or misreported', ({ entry }) => Object.assign(entry, { applied: false })],
    ['turns stuck', ({ customer: { stored }, reply }) => stored.splice(stored.indexOf(reply), 1)],
  ])('has a checker that finds %s in an approved refund (%#)', (invariant, spoil) => {
    const found = payment('refund');
    spoil(found);
    expect(check(found.evidence)[invariant]).not.toEqual([]);
  });
});

it('finds actions run twice when the guard against that is removed', { timeout: LIMIT_MS }, async () => {
  const { broken } = await shortRun({ sabotage: true, customers: 4, turns: 4, faults: 1, kinds: ['kill'] });
  expect(broken['actions run twice']).not.toEqual([]);
});

it('finds page tools run twice when every page load that asks may run one', { timeout: LIMIT_MS }, async () => {
  // Only a tab that shares its name asks twice, and one customer in five has one.
  const sizes = { processes: 1, customers: 40, turns: 120, faults: 0 };
  const { broken, evidence } = await shortRun({ ...sizes, sabotage: true, verbs: ['cart'] });
  const runs = evidence.ledger.filter(({ arguments: { ref } }) =>
    broken['actions run twice'][0]?.startsWith(`${ref} `),
  );
  expect(runs.map(({ tool }) => tool)).toEqual(['cart', 'cart']);
  expect(runs[0].key).not.toBe(runs[1].key);
  expect([broken['turns stuck'], broken['crashes and unexpected errors']]).toEqual([[], []]);
});
