import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from './random.js';

/** One request for an action, as the tool server saw it. */
export interface LedgerEntry {
  tool: string;
  arguments: { ref: string; amount: number };
  key: string;
  /** For a page tool: the tab that ran it. */
  tab?: string;
  /** It took effect. `reserve` honours its key; the others do not. */
  applied: boolean;
  /** What the tool was made to do wrong. */
  failure?: (typeof FAILURES)[number];
  at: number;
}

const BODY = {
  type: 'object',
  properties: { ref: { type: 'string' }, amount: { type: 'integer' } },
  required: ['ref'],
};
const FAILURES = ['refuse', 'fail before', 'fail after', 'cut', 'hang'] as const;

function operation(operationId: string, extensions: object = {}) {
  const requestBody = { required: true, content: { 'application/json': { schema: BODY } } };
  const responses = { 200: { description: 'Done' } };
  return { post: { operationId, summary: operationId, requestBody, responses, ...extensions } };
}

/** An OpenAPI agent with a ledger of its own. */
export async function startToolServer(random: Random) {
  const ledger: LedgerEntry[] = [];
  const arrivals = new EventEmitter();
  const state = { failing: 0, held: Promise.resolve() as Promise<unknown> };
  const server = createServer(async (request, response) => {
    const tool = request.url?.slice(1) ?? '';
    const body = await json(request).catch(() => undefined);
    if (!body) return void response.writeHead(400).end();
    const failure = state.failing > 0 && random.chance(0.7) ? random.pick(FAILURES) : undefined;
    if (tool !== 'look') {
      const key = String(request.headers['idempotency-key']);
      const isRepeat = tool === 'reserve' && ledger.some((entry) => entry.key === key && entry.applied);
      const applied = !isRepeat && failure !== 'refuse' && failure !== 'fail before';
      ledger.push({ tool, arguments: body, key, applied, failure, at: performance.now() });
      if (tool === 'pay') arrivals.emit('pay', Number(request.headers['x-process']));
    }
    await sleep(random.between(5, 150));
    await state.held;
    if (failure === 'cut') response.destroy();
    if (failure === 'cut' || failure === 'hang') return;
    const status = failure === 'refuse' ? 422 : failure ? 500 : 200;
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ status }));
  });
  // A connection that is reused just as the server closes it would be a fault that nobody asked for.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const paths = {
    '/pay': operation('pay'),
    '/refund': operation('refund'),
    '/reserve': operation('reserve', { 'x-foyer-idempotent': true }),
    '/look': operation('look', { 'x-foyer-risk': 'read' }),
  };
  const servers = [{ url: `http://127.0.0.1:${server.address().port}` }];
  return {
    ledger,
    document: { openapi: '3.1.0', info: { title: 'Bank', description: 'Payments', version: '1' }, servers, paths },
    async failFor(ms: number) {
      state.failing++;
      await sleep(ms);
      state.failing--;
    },
    /** Waits for a payment, and keeps its answer back until `strike` has hit the process that sent it. */
    async duringPayment(limitMs: number, strike: (sender: number | undefined) => unknown) {
      const [sender] = await once(arrivals, 'pay', { signal: AbortSignal.timeout(limitMs) }).catch(() => []);
      state.held = Promise.resolve(strike(sender));
      await state.held;
    },
    close: () => server.close().closeAllConnections(),
  };
}

export type ToolServer = Awaited<ReturnType<typeof startToolServer>>;
