import { setTimeout as sleep } from 'node:timers/promises';
import type { Db } from 'mongodb';
import { type Child, startChild } from './child.js';
import { turn, withCustomers } from './customers.js';
import { childrenOf, cpuMsOf } from './process-time.js';
import { inLanes, mean, now, percentile, QUESTION } from './scenario.js';
import type { Traffic } from './traffic.js';

export interface Bench {
  /** The stand-in's address for a delay before each reply, and a gap between tokens. */
  model(delayMs: number, gapMs?: number): string;
  /** Runs `use` on a new Foyer process with an empty database. */
  withFoyer<Value>(use: (foyer: Child, db: Db) => Promise<Value>): Promise<Value>;
  traffic: Traffic;
  /** Shrinks the long runs, for a quick look. */
  scale: number;
}

const PEERS = { 'Bare SDK loop': 'peers/bare-sdk.ts', 'AI SDK': 'peers/ai-sdk.ts', LangGraph: 'peers/langgraph.ts' };
const median = (values: number[]) => percentile(values, 0.5);
const addressOf = async (foyer: Child, tenant: object) => ({
  url: foyer.ready.url,
  tenant: await foyer.call('addTenant', tenant),
});

async function eachPeer(measure: (peer: Child) => Promise<number>): Promise<Record<string, number>> {
  const results = {};
  for (const [name, file] of Object.entries(PEERS)) {
    const peer = await startChild(file);
    results[name] = await measure(peer).finally(peer.stop);
  }
  return results;
}

/**
 * The mean, with each turn the first of its conversation. Foyer gets a tenant's first 200 messages, and 200 more once it
 * has had 1,000, three at a time. A peer's time does not depend on the message, so it gets 15, one at a time.
 */
async function firstToken({ model, withFoyer, traffic, scale }: Bench) {
  const callMs = 300;
  const peers = await eachPeer(async (peer) => {
    await peer.call('turns', { baseUrl: model(0), count: 60, atOnce: 4 });
    return mean(await peer.call('turns', { baseUrl: model(callMs), count: 15, atOnce: 1 }));
  });
  return withFoyer(async (foyer) => {
    const { agents } = traffic;
    const waiting = [...traffic.messages];
    const measure = (address, count: number, atOnce: number) =>
      inLanes(count, atOnce, () =>
        withCustomers(address, 1, async ([chat]) => (await turn(chat, waiting.shift().text)).firstMs),
      );
    await measure(await addressOf(foyer, { baseUrl: model(0), agents }), 100, 4);
    const site = await addressOf(foyer, { baseUrl: model(callMs), agents });
    const first = await measure(site, 200 * scale, 3);
    await measure(site, 800 * scale, 25);
    const later = await measure(site, 200 * scale, 3);
    const off = await measure(await addressOf(foyer, { baseUrl: model(callMs), agents, speculation: false }), 15, 1);
    // Three calls in a row cannot take less, so a quicker turn had its guess adopted.
    const wasRight = (ms: number) => ms < 3 * callMs;
    const share = (times: number[]) => (100 * times.filter(wasRight).length) / times.length;
    return {
      ...peers,
      'Foyer, a new site': mean(first),
      '  guessed right, % of those': share(first),
      'Foyer, after 1,000 messages': mean(later),
      '  guessed right, % of these': share(later),
      '  when the guess is right': mean([...first, ...later].filter(wasRight)),
      '  when it is not': mean([...first, ...later].filter((ms) => !wasRight(ms))),
      'Foyer, guess off': mean(off),
    };
  });
}

/**
 * User and system time over 300 turns, 50 at once: the median of 3 rounds, after 3 to warm up. Foyer's takes in mongod and
 * the embedding model, with a new message in every turn. The contenders take their rounds in turn, so that a change in
 * the machine's speed falls on all of them.
 */
function cpuPerTurn({ model, withFoyer, traffic, scale }: Bench) {
  const count = Math.max(50, 300 * scale);
  const spent = async (read: () => number[], run: () => Promise<unknown>) => {
    const before = read();
    await run();
    // What a turn leaves to be done after its reply is part of its cost.
    await sleep(300);
    return read().map((ms, at) => (ms - before[at]) / count);
  };
  return withFoyer(async (foyer, db) => {
    const address = await addressOf(foyer, { baseUrl: model(50), agents: traffic.agents });
    const mongod = Number((await db.admin().serverStatus()).pid);
    const helpers = () => childrenOf(foyer.pid).reduce((sum, pid) => sum + cpuMsOf(pid), 0);
    const waiting = [...traffic.messages];
    const peers = await Promise.all(Object.values(PEERS).map((file) => startChild(file)));
    const rounds: number[][] = [];
    try {
      while (rounds.length < 6) {
        const round = [];
        for (const peer of peers) {
          const run = () => peer.call('turns', { baseUrl: model(50), count, atOnce: 50 });
          round.push(...(await spent(() => [cpuMsOf(peer.pid)], run)));
        }
        const parts = await withCustomers(address, 50, (chats) =>
          spent(
            () => [cpuMsOf(foyer.pid), cpuMsOf(mongod), helpers()],
            () => inLanes(count, 50, (lane) => turn(chats[lane], waiting.shift().text)),
          ),
        );
        rounds.push([...round, parts[0] + parts[1] + parts[2], ...parts]);
      }
    } finally {
      await Promise.all(peers.map((peer) => peer.stop()));
    }
    const names = [...Object.keys(PEERS), 'Foyer, all counted', '  the server', '  mongod', '  the embedding model'];
    return Object.fromEntries(names.map((name, at) => [name, median(rounds.slice(3).map((round) => round[at]))]));
  });
}

/**
 * Every command that the process sends over ten turns, a bulk write counting once. Those that timers send with or without
 * a turn are left out: the sweep, renewals, counters and the adapter's. From turn 11 on, each turn also stores a summary.
 */
function operationsPerTurn({ model, withFoyer }: Bench) {
  const byTimer = ({ ns, command }) =>
    /socket_notices|counters|webhook|\$cmd|system\./.test(ns) ||
    /"\$or":\[\{"dueAt"|"lease\.owner"|check\.due|"projection":\{"seq"|"profile"/.test(JSON.stringify(command));
  return withFoyer(async (foyer, db) =>
    withCustomers(await addressOf(foyer, { baseUrl: model(0) }), 1, async ([chat]) => {
      const tenTurns = async () => {
        await db.collection('system.profile').drop();
        await db.command({ profile: 2 });
        await inLanes(10, 1, () => turn(chat).then(() => sleep(100)));
        await db.command({ profile: 0 });
        const entries = (await db.collection('system.profile').find().toArray()).filter((entry) => !byTimer(entry));
        return entries.length / 10;
      };
      return { 'Turns 1 to 10': await tenTurns(), 'Turns 11 to 20': await tenTurns() };
    }),
  );
}

/** The server's growth, after a collection, for 10,000 admitted visitors who each have a conversation open. */
function kibPerIdleConnection({ model, withFoyer, scale }: Bench) {
  return withFoyer(async (foyer) => {
    const address = await addressOf(foyer, { baseUrl: model(0) });
    const count = 10_000 * scale;
    await withCustomers(address, 200, async () => {});
    const before = await foyer.call('memory');
    return withCustomers(address, count, async () => {
      await sleep(5000);
      const after = await foyer.call('memory');
      const each = (key: string) => (after[key] - before[key]) / count / 1024;
      return { 'Resident memory': each('rss'), 'Heap and buffers': each('heapUsed') + each('external') };
    });
  });
}

/**
 * From the stand-in's sending a token to the client's having it, for 200 answers begun within a second: over the tokens
 * sent while all 200 stream, and over every token, which takes in the cost of starting and storing 200 turns a second.
 */
function streamingDelay({ model, withFoyer }: Bench) {
  return withFoyer(async (foyer) => {
    await withCustomers(await addressOf(foyer, { baseUrl: model(0) }), 25, (chats) =>
      inLanes(1000, 25, (lane) => turn(chats[lane])),
    );
    const address = await addressOf(foyer, { baseUrl: model(300, 20) });
    const ask = async (chat, index: number) => {
      const tokens: { sent: number; delay: number }[] = [];
      await sleep(index * 5);
      await turn(chat, QUESTION, (text) => {
        for (const [, stamp] of text.matchAll(/t(\d+)/g)) {
          const delay = (now() - Number(stamp) + 1) % 1e6;
          tokens.push({ sent: now() - delay, delay });
        }
      });
      return tokens;
    };
    const [together, all]: number[][] = [[], []];
    for (let run = 0; run < 3; run++) {
      const answers = await withCustomers(address, 200, (chats) => Promise.all(chats.map(ask)));
      const from = Math.max(...answers.map((tokens) => tokens[0].sent));
      const to = Math.min(...answers.map((tokens) => tokens.at(-1).sent));
      for (const { sent, delay } of answers.flat()) {
        all.push(delay);
        if (sent >= from && sent <= to) together.push(delay);
      }
    }
    return {
      'All streaming, p50': median(together),
      'All streaming, p99': percentile(together, 0.99),
      'Every token, p99': percentile(all, 0.99),
    };
  });
}

/** The median time of a whole turn with no model delay, as a ratio to a turn after 20 messages on a process with one tenant. */
function growth({ model, withFoyer, scale }: Bench) {
  const samples = 25;
  const grow = (chats, turns: number) => Promise.all(chats.map((chat) => inLanes(turns, 1, () => turn(chat))));
  return withFoyer((lone) =>
    withFoyer(async (crowded) => {
      const alone = await addressOf(lone, { baseUrl: model(0) });
      const tenants = await crowded.call('addTenants', { baseUrl: model(0), count: 1000 * scale });
      for (const tenant of tenants) await withCustomers({ url: crowded.ready.url, tenant }, 1, ([chat]) => turn(chat));
      return withCustomers(alone, samples + 1, ([long, ...short]) =>
        withCustomers({ url: crowded.ready.url, tenant: tenants[0] }, samples, async (among) => {
          await Promise.all([grow(short, 10), grow(among, 10), grow([long], 1000 * scale)]);
          const times = { short: [], long: [], among: [] };
          for (let index = 0; index < samples; index++) {
            for (const [name, chat] of [
              ['short', short[index]],
              ['long', long],
              ['among', among[index]],
            ]) {
              await sleep(60);
              times[name].push((await turn(chat)).wholeMs);
            }
          }
          return {
            '2,000 messages': median(times.long) / median(times.short),
            '1,000 tenants': median(times.among) / median(times.short),
          };
        }),
      );
    }),
  );
}

/** The heap after a collection, at each fifth of 50,000 turns. Customers come and go, ten turns each. */
function heapMibOverTurns({ model, withFoyer, scale }: Bench) {
  return withFoyer(async (foyer) => {
    const address = await addressOf(foyer, { baseUrl: model(0) });
    const heap = {};
    for (let fifth = 1; fifth <= 5; fifth++) {
      await inLanes(1000 * scale, 25, () => withCustomers(address, 1, ([chat]) => inLanes(10, 1, () => turn(chat))));
      heap[`After ${(fifth * 10_000 * scale).toLocaleString('en')}`] = (await foyer.call('memory')).heapUsed / 2 ** 20;
    }
    return heap;
  });
}

export const FIGURES = {
  firstToken,
  cpuPerTurn,
  operationsPerTurn,
  kibPerIdleConnection,
  streamingDelay,
  growth,
  heapMibOverTurns,
};
