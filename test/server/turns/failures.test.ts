import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ToolError } from 'foyer-chat';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { Registry } from '../../../server/tools/contracts/registry/registry.js';
import { textOf } from '../../../shared/messages.js';
import { answer, partsOf, pendingCard, say, until } from '../../support/foyer.js';
import { LONG } from '../../support/long.js';
import { calls, callThenReport, gate, resultsIn, type Stage, startStage, textIn } from '../../support/stage.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.server.close());

const fail = (error: Error) => () => {
  throw error;
};
const errorsIn = (source) => partsOf(source, 'error').map(({ code, retry }) => [code, retry]);

describe('a side effect', () => {
  it('that is refused tells the model why', async () => {
    stage.script(callThenReport(['pay', { amount: 1 }]));
    const chat = await stage.chat([stage.tool('pay', { run: fail(new ToolError('Already paid')) })]);
    await say(chat, 'pay');
    const reply = await answer(chat);
    expect([textOf(reply), errorsIn(reply)]).toEqual(['refused', []]);
    expect(resultsIn(stage.requests[1])[0].content).toContain('Already paid');
  });

  it('that throws has an unknown outcome, hides the cause, and is sent again only after a card that says so', async () => {
    stage.script(callThenReport(['pay', { amount: 1 }]));
    const chat = await stage.chat([
      stage.tool('pay', { confirmation: 'none', run: fail(new Error('password=hunter2')) }),
    ]);
    const reply = await say(chat, 'pay');
    expect([textOf(reply), errorsIn(reply)]).toEqual(['unknown', [['outcome_unknown', false]]]);
    await expect(chat.retry()).rejects.toMatchObject({ code: 'conflict' });
    await say(chat, 'again');
    expect(pendingCard(chat)).toMatchObject({ mayHaveRun: true });
    expect(stage.ran).toHaveLength(1);
    expect(JSON.stringify([stage.requests, chat.messages])).not.toContain('hunter2');
  });

  it('that times out has an unknown outcome, even if it ignores its signal', async () => {
    stage.script(callThenReport(['pay', { amount: 1 }]));
    const tools = [stage.tool('pay', { confirmation: 'none', run: () => new Promise(() => {}) })];
    const chat = await stage.chat({
      agents: { shop: { description: 'Shop', tools } },
      limits: { tool_timeout_seconds: 0.05 },
    });
    expect(textOf(await say(chat, 'pay'))).toBe('unknown');
  });

  it('that is idempotent is sent again with the same key', async () => {
    stage.script(callThenReport(['pay', { amount: 1 }]));
    const run = () => (stage.ran.length === 1 ? Promise.reject(new Error('cut')) : 'paid');
    const chat = await stage.chat([stage.tool('pay', { idempotent: true, run })]);
    await say(chat, 'pay');
    const reply = await answer(chat);
    expect([textOf(reply), errorsIn(reply)]).toEqual(['done', []]);
    expect(stage.ran.map(({ key }) => key)).toEqual([stage.ran[0].key, stage.ran[0].key]);
  });

  it('is not aborted by Stop, and its result is kept', async () => {
    const [sent, finish] = [gate<AbortSignal>(), gate()];
    stage.script(callThenReport(['pay', { amount: 1 }]));
    const run = (_args, { signal }) => {
      sent.open(signal);
      return finish;
    };
    const chat = await stage.chat([stage.tool('pay', { confirmation: 'none', run })]);
    await chat.send('pay');
    const signal = await sent;
    await chat.stop();
    expect([signal.aborted, chat.busy]).toEqual([false, true]);
    finish.open();
    await chat.idle();
    expect(chat.messages[1]).toMatchObject({ status: 'stopped', parts: [{ type: 'activity', status: 'done' }] });
    expect(stage.requests).toHaveLength(1);
  });
});

describe('a process that stops in the middle of a side effect', () => {
  async function otherProcess() {
    const folder = mkdtempSync(join(tmpdir(), 'foyer '));
    const ledger = join(folder, 'ledger');
    const { mongoUri, secret } = stage.server.options;
    const child = fork('test/support/process-server.ts', [JSON.stringify({ mongoUri, secret, ledger })], {
      execArgv: ['--import', 'tsx'],
    });
    onTestFinished(() => {
      child.kill('SIGKILL');
      rmSync(folder, { recursive: true });
    });
    const [{ url }] = await once(child, 'message');
    stage.script((request) => (resultsIn(request).length > 0 ? `it is ${resultsIn(request)[0].outcome}` : 'hello'));
    return {
      child,
      /** A new customer, whose payment is under way in that process, with a tab on each. */
      async paying() {
        writeFileSync(ledger, '');
        const there = await stage.chat([stage.tool('pay')], { url });
        await say(there, 'pay');
        await Promise.all([once(child, 'message'), there.answer(pendingCard(there).id, { accept: true })]);
        return { there, here: await stage.server.chat(stage.lastTenant, { token: there.token }) };
      },
      runs: () => readFileSync(ledger, 'utf8').split('\n').filter(Boolean).length + stage.ran.length,
    };
  }

  it('leaves an unknown outcome, which it cannot change when it wakes, and after kill -9 the next message is answered', {
    timeout: 120_000,
  }, async () => {
    const { child, paying, runs } = await otherProcess();
    if (process.platform !== 'win32') {
      const { here, there } = await paying();
      child.kill('SIGSTOP');
      await here.idle();
      child.kill('SIGCONT');
      child.send('paid');
      await until(there, () => !there.busy);
      await there.feedback(there.messages[1].id, { rating: 'down' });
      await until(here, () => here.messages[1].feedback);
      expect(here.messages.map(textOf)).toEqual(['pay', 'it is unknown']);
      expect(there.messages).toEqual(here.messages);
      expect(runs()).toBe(1);
    }

    const { here } = await paying();
    child.kill('SIGKILL');
    await say(here, 'hi');
    expect(here.messages.map(textOf)).toEqual(['pay', 'it is unknown', 'hi', 'hello']);
    expect(errorsIn(here)).toEqual([['outcome_unknown', false]]);
    expect(textIn(stage.requests.at(-1))).toContain('Outcome unknown');
    expect(runs()).toBe(1);
  });

  it.runIf(LONG)('warns on the next card even if the turn could never be run again', { timeout: 120_000 }, async () => {
    const { child, paying } = await otherProcess();
    const { here } = await paying();
    const unreadable = vi.spyOn(Registry.prototype, 'pinned').mockRejectedValue(new Error('unreadable'));
    onTestFinished(() => unreadable.mockRestore());
    child.kill('SIGKILL');
    await here.idle();
    unreadable.mockRestore();
    expect(errorsIn(here).map(([code]) => code)).toEqual(['internal', 'outcome_unknown']);
    const { outcomes } = await stage.server.foyer.tenant(stage.lastTenant).conversations.unknownOutcomes();
    expect(outcomes).toMatchObject([{ turnId: here.messages[1].id }]);
    stage.script(callThenReport(['pay', { amount: 10 }]));
    await say(here, 'pay');
    expect(pendingCard(here).mayHaveRun).toBe(true);
  });
});

describe('Stop', () => {
  it('aborts the model call, keeps the text so far, and lets a queued message go on', async () => {
    const aborted = gate();
    stage.script(({ purpose }, { signal, onText }) => {
      if (purpose.query === 'next') return 'second answer';
      onText('So far');
      signal.addEventListener('abort', () => aborted.open());
      return new Promise(() => {});
    });
    const chat = await stage.chat([]);
    await chat.send('talk');
    await until(chat, () => textOf(chat.messages[1]) === 'So far');
    await chat.send('next');
    await chat.stop();
    await Promise.all([aborted, chat.idle()]);
    expect(chat.messages.map((message) => [textOf(message), message.status])).toEqual([
      ['talk', 'done'],
      ['So far', 'stopped'],
      ['next', 'done'],
      ['second answer', 'done'],
    ]);
  });
});

describe('Retry', () => {
  it('redoes the failed model call and not the side effect before it, also after a restart', async () => {
    stage.script((request) =>
      resultsIn(request).length > 0 ? Promise.reject(new Error('down')) : calls(['pay', { amount: 1 }]),
    );
    const chat = await stage.chat([stage.tool('pay')]);
    await say(chat, 'pay');
    const failed = await answer(chat);
    expect([failed.status, errorsIn(failed), textOf(chat.messages[0])]).toEqual([
      'failed',
      [['model_failed', true]],
      'pay',
    ]);
    await stage.restart();
    stage.script(() => 'paid');
    await Promise.all([chat.retry(), chat.retry(failed.id).catch(() => {})]);
    await chat.idle();
    expect([chat.messages.map(textOf), errorsIn(chat), stage.ran.length]).toEqual([['pay', 'paid'], [], 1]);
  });

  it('redoes a failed read, and the answer that was made from the failure', async () => {
    stage.script(callThenReport(['look', { amount: 1 }]));
    const chat = await stage.chat([
      stage.tool('look', { risk: 'read', run: () => (stage.ran.length === 1 ? Promise.reject(new Error('down')) : 1) }),
    ]);
    expect(errorsIn(await say(chat, 'look'))).toEqual([['tool_failed', true]]);
    await chat.retry();
    await chat.idle();
    expect([textOf(chat.messages[1]), errorsIn(chat), stage.requests.length]).toEqual(['done', [], 3]);
  });

  it('stops being offered when a turn fails again and again', async () => {
    stage.script(fail(new Error('down')));
    const chat = await stage.chat([]);
    await say(chat, 'hi');
    let retries = 0;
    for (; partsOf(chat, 'error')[0].retry && retries < 20; retries++) await chat.retry().then(() => chat.idle());
    expect(retries).toBe(5);
  });
});

describe('a model that does not stop', () => {
  const summariseOr = (next) => (request) =>
    request.purpose.kind === 'summarise' ? `made ${request.purpose.calls.length}` : next(request);

  it('is cut off when it repeats one call, with what it has', async () => {
    stage.script(summariseOr(() => calls(['look', { amount: 1 }])));
    const chat = await stage.chat([stage.tool('look', { risk: 'read' })]);
    expect([textOf(await say(chat, 'go')), stage.ran.length]).toEqual(['made 2', 2]);
  });

  it('is cut off after max_rounds, and after the calls allowed to a turn', async () => {
    stage.script(summariseOr((request) => calls(['look', { amount: request.messages.length }])));
    const agents = { shop: { description: 'Shop', tools: [stage.tool('look', { risk: 'read' })], max_rounds: 3 } };
    expect(textOf(await say(await stage.chat({ agents }), 'go'))).toBe('made 3');
    const capped = await say(await stage.chat({ agents, limits: { max_model_calls_per_turn: 2 } }), 'go');
    expect([errorsIn(capped), stage.requests.length]).toEqual([[['limit_reached', false]], 2]);
  });

  it('cannot put a declined card to the customer again', async () => {
    stage.script(summariseOr(() => calls(['pay', { amount: 1 }])));
    const chat = await stage.chat([stage.tool('pay')]);
    await say(chat, 'pay');
    await answer(chat, false);
    expect(partsOf(chat, 'card').map(({ status }) => status)).toEqual(['declined']);
  });
});
