import { setTimeout as sleep } from 'node:timers/promises';
import { createFoyer, type FoyerOptions } from 'foyer-chat';
import { createAdmin } from 'foyer-chat/admin';
import { scriptedModel } from 'foyer-chat/testing';
import { MongoClient } from 'mongodb';
import { check, type Evidence, gather } from './checker.js';
import type { Children } from './children.js';
import { Customer } from './customer.js';
import { type Faults, faultsOf } from './faults.js';
import { startFleet } from './fleet.js';
import { PAGE_TOOLS } from './page.js';
import { seeded } from './random.js';
import { Staff } from './staff.js';
import { startTcpProxy } from './tcp-proxy.js';
import { startToolServer } from './tool-server.js';

const SECRET = 'a secret for the chaos run, long enough to draw no warning';
const ADMIN_KEY = 'an admin key for the chaos run, which its staff use';
/** How long Foyer has, after the last fault, to end every turn and bring every tab up to date. */
const SETTLE_MS = 120_000;
const PLENTY = 1_000_000;
const MENDING = [
  'turns stuck',
  'transcripts that differ from the database',
  'approvals missing from the queue, or left in it',
];

export interface ChaosSettings {
  seed: number;
  processes: number;
  customers: number;
  turns: number;
  faults: number;
  leaseSeconds: number;
  /** The longest wait of a customer between two turns. */
  pauseMs: number;
  /** After this long, no more faults or turns are begun. */
  limitMs: number;
  /** Removes the guard against double runs. */
  sabotage: boolean;
  /** Default: every kind. */
  kinds?: string[];
  /** What customers ask for. Default: a mix of everything. */
  verbs?: string[];
}

export interface Ground {
  children: Children;
  folder: string;
  mongoUri: string;
  databaseFaults: Faults;
  /** Puts a load balancer in front of the processes, and gives the ports that customers connect to. */
  front(ports: number[]): Promise<number[]>;
  progress(line: string): void;
}

/** Lets customers chat and staff decide through faults, lets things settle, and checks the invariants. */
export async function runChaos(settings: ChaosSettings, ground: Ground) {
  const { seed, leaseSeconds, sabotage } = settings;
  const { children, folder, mongoUri } = ground;
  const options = {
    mongoUri,
    secret: SECRET,
    adminKey: ADMIN_KEY,
    allowHosts: ['127.0.0.1'],
    leaseSeconds,
    logLevel: 'warn',
  } as const;
  const undo: (() => unknown)[] = [];
  try {
    const tools = await startToolServer(seeded(seed, 'tools'));
    undo.push(tools.close);
    const tokens = await openShop(options, tools.document, settings.customers);
    const fleet = await startFleet(children, { count: settings.processes, seed, sabotage, folder, options });
    const door = await startTcpProxy(await ground.front(fleet.ports));
    undo.push(door.close);
    const url = `http://127.0.0.1:${door.port}`;
    const customers = tokens.map(
      (token, n) => new Customer(`c${n}`, { url, tenant: 'shop', token }, seeded(seed, `c${n}`), tools.ledger),
    );
    undo.push(...customers.map((customer) => () => customer.leave()));
    if (!(await within(SETTLE_MS, Promise.all(customers.map((customer) => customer.arrive())))))
      throw new Error('The customers could not connect.');

    const started = Date.now();
    const turns = () => customers.reduce((sum, { acknowledged }) => sum + acknowledged.length, 0);
    const failures: string[] = [];
    let isOver = false;
    const chatting = customers.map((customer) =>
      customer
        .chat(() => !isOver, settings.pauseMs, settings.verbs)
        .catch((error) => failures.push(`${customer.name}: ${error.code} ${error.message}`)),
    );
    const staff = new Staff(createAdmin({ url, key: ADMIN_KEY }).tenant('shop').approvals, seed);
    const deciding = staff
      .work(() => !isOver, 2 * settings.pauseMs)
      .catch((error) => failures.push(`staff: ${error.code} ${error.message}`));
    const hasTime = () => Date.now() - started < settings.limitMs && failures.length < customers.length;
    const reach = async (count: number) => {
      while (turns() < count && hasTime()) await sleep(100);
    };

    const random = seeded(seed, 'faults');
    const faults = {
      ...faultsOf({ fleet, tools, door, leaseMs: leaseSeconds * 1000, random }),
      ...ground.databaseFaults,
    };
    const dealt: string[] = [];
    try {
      for (const kind of schedule(settings, Object.keys(faults))) {
        await reach(((dealt.length + 0.5) * settings.turns) / settings.faults);
        if (!hasTime()) break;
        dealt.push(kind);
        ground.progress(
          `${Math.round((Date.now() - started) / 1000)} s, ${turns()} turns: fault ${dealt.length}, ${kind}`,
        );
        await faults[kind]();
      }
      await reach(settings.turns);
    } finally {
      isOver = true;
    }

    const deadline = Date.now() + SETTLE_MS;
    if (!(await within(SETTLE_MS, Promise.all([...chatting, deciding]))))
      failures.push('Some customers or staff are still waiting.');
    const client = new MongoClient(mongoUri);
    undo.push(() => client.close());
    const evidence = await settled(customers, deadline, () => gather(client.db(), customers, staff, tools.ledger));
    const broken = { ...check(evidence), 'crashes and unexpected errors': [...fleet.crashes, ...failures] };
    return { evidence, broken, turns: turns(), faults: dealt, seconds: Math.round((Date.now() - started) / 1000) };
  } finally {
    for (const step of undo.reverse()) await step();
  }
}

/** Every kind once in each round, in a seeded order. */
function schedule({ seed, faults, kinds }: ChaosSettings, known: string[]): string[] {
  const unknown = kinds?.find((kind) => !known.includes(kind));
  if (unknown) throw new Error(`There is no fault "${unknown}". The faults are: ${known.join(', ')}.`);
  const random = seeded(seed, 'schedule');
  const rounds = Array.from({ length: faults }, () => random.shuffled(kinds ?? known));
  return rounds.flat().slice(0, faults);
}

/** Stores the tenant, its contract and its rule, and gives a token for every second customer. The others are anonymous. */
async function openShop(options: FoyerOptions, document: object, customers: number) {
  const foyer = await createFoyer({ ...options, providers: { scripted: scriptedModel(() => '') } });
  try {
    await foyer.tenants.put('shop', {
      defaults: { llm: { model: 'scripted/chaos' } },
      agents: {
        talker: { description: 'Small talk' },
        page: { description: 'The cart', tools: Object.keys(PAGE_TOOLS) },
      },
      page_tools: PAGE_TOOLS,
      limits: { messages_per_minute_per_user: PLENTY, messages_per_minute: PLENTY, tool_timeout_seconds: 8 },
    });
    const shop = foyer.tenant('shop');
    const draft = await shop.contracts.submit({ protocol: 'sdk_api', agent_id: 'bank', document });
    await shop.contracts.approve(draft.id, { install: 'automatic' });
    const rules = [{ name: 'refunds', tools: ['bank.refund'], require: 'false', otherwise: 'approve' as const }];
    await foyer.tenants.patch('shop', { rules });
    const sign = (n: number) => (n % 2 ? shop.signUser({ id: `c${n}` }, { expiresInSeconds: 86_400 }) : undefined);
    return await Promise.all(Array.from({ length: customers }, (_, n) => sign(n)));
  } finally {
    await foyer.close();
  }
}

/** The evidence, once what may still mend itself has done so. Tabs are not nudged: they only load their older pages. */
async function settled(customers: Customer[], deadline: number, look: () => Promise<Evidence>): Promise<Evidence> {
  const tabs = customers.flatMap((customer) => customer.tabs);
  for (;;) {
    await within(30_000, Promise.allSettled(tabs.map((tab) => tab.loadOlder())));
    const evidence = await look();
    const broken = check(evidence);
    const isSettled = MENDING.every((invariant) => broken[invariant].length === 0);
    if (isSettled || Date.now() > deadline) return evidence;
    await sleep(500);
  }
}

async function within(ms: number, work: Promise<unknown>): Promise<boolean> {
  return Promise.race([work.then(() => true), sleep(ms, false, { ref: false })]);
}
