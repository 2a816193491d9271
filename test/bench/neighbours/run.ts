import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from 'foyer-chat/client';
import { pino } from 'pino';
import { runTool } from '../../../scripts/run.js';
import { startEmbedded } from '../../../server/platform/database/embedded.js';
import { textOf } from '../../../shared/messages.js';
import { startChild } from '../turns/child.js';
import { CASES, LONG } from './cases.js';

// npm run bench:neighbours runs all but the long cases. Add `-- --all`, or `-- TEXT...` for those whose names hold a text.

const MAX_WAIT_MS = 250;
const filters = process.argv.slice(2);
const names = Object.keys(CASES).filter((name) =>
  filters.length === 0 ? !LONG.test(name) : filters.some((text) => text === '--all' || name.includes(text)),
);
if (names.length === 0) throw new Error(`No case matches. The cases are: ${Object.keys(CASES).join(', ')}.`);
if (!(await runTool('typescript', ['--project', 'tsconfig.build.json'])).ok) process.exit(1);

const dataDir = await mkdtemp(join(tmpdir(), 'foyer-bench-'));
const mongo = await startEmbedded({ dataDir, log: pino({ level: 'warn' }), onProgress: console.log });
const partner = await startChild('../neighbours/partner.ts');
// The neighbour has an API of its own, since the other is busy for seconds making its answers.
const ownPartner = await startChild('../neighbours/partner.ts');
const secret = randomBytes(32).toString('hex');
const server = await startChild('../neighbours/server.ts', {
  mongoUri: mongo.uri,
  secret,
  partner: partner.ready.url,
  ownPartner: ownPartner.ready.url,
});
const { url } = server.ready;
const quiet = await server.call('addTenant', { name: 'quiet' });
const neighbour = await startChild('../neighbours/neighbour.ts', { url, tenant: quiet });

async function say(tenant: string, text: string): Promise<string> {
  const chat = await connect({ url, tenant });
  await chat.send(text);
  await chat.idle();
  chat.close();
  return textOf(chat.messages.at(-1));
}

/** A listing is submitted and approved, and then a customer's turn loads it. */
async function provoke(tenant: string, name: string): Promise<string> {
  if (!name.includes('listing')) return say(tenant, name);
  const status = await server.call('submit', { tenant, name });
  await say(tenant, name);
  return status;
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}\n`);
console.log(`${'case'.padEnd(30)}neighbour's wait   longest task (CPU)   server's CPU   case took`);
let worst = 0;
try {
  // A process's first turns load and compile code, whatever its tenants do.
  for (let round = 0; round < 10; round++) await say(quiet, 'quiet');
  for (const name of names) {
    const tenant = await server.call('addTenant', { name });
    await neighbour.call('start');
    await server.call('longestTask');
    const cpuBefore = await server.call('cpuMs');
    const startedAt = performance.now();
    const outcome = await provoke(tenant, name);
    const tookMs = performance.now() - startedAt;
    const [waitMs, taskMs] = [await neighbour.call('stop'), await server.call('longestTask')];
    const cpuMs = (await server.call('cpuMs')) - cpuBefore;
    worst = Math.max(worst, waitMs);
    const faults = [waitMs > MAX_WAIT_MS && 'TOO SLOW', outcome !== CASES[name].expected && `WRONG: ${outcome}`].filter(
      Boolean,
    );
    if (faults.length > 0) process.exitCode = 1;
    const ms = (value: number, width: number) => `${value.toFixed(0)} ms`.padStart(width);
    console.log(
      `${name.padEnd(30)}${ms(waitMs, 16)}${ms(taskMs, 21)}${ms(cpuMs, 15)}${ms(tookMs, 12)}  ${faults.join(', ')}`,
    );
  }
  console.log(`\nThe longest wait was ${worst.toFixed(0)} ms. The limit is ${MAX_WAIT_MS} ms.`);
} finally {
  await Promise.all([neighbour.stop(), server.stop(), partner.stop(), ownPartner.stop()]);
  await mongo.stop();
  await rm(dataDir, { recursive: true, force: true });
}
