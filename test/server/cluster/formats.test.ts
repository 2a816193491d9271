import { readFile } from 'node:fs/promises';
import { scriptedModel } from 'foyer-chat/testing';
import { BSON, MongoClient } from 'mongodb';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { MIGRATIONS } from '../../../server/platform/database/format.js';
import { textOf } from '../../../shared/messages.js';
import { startBank } from '../../fixtures/formats/bank.js';
import { testMongoUri } from '../../support/database.js';
import { answer, partsOf, pendingCard, say, startFoyer } from '../../support/foyer.js';
import { resultsIn, route } from '../../support/stage.js';

const FORMATS = Array.from({ length: MIGRATIONS.length + 1 }, (_, index) => index + 1);
const YEAR_MS = 365 * 24 * 60 * 60 * 1000;

/** A new format needs a dump of its own, from test/fixtures/formats/make.ts. */
async function restore(format: number) {
  const file = new URL(`../../fixtures/formats/format-${format}.json`, import.meta.url);
  const fixture = BSON.EJSON.parse(await readFile(file, 'utf8'));
  const mongoUri = testMongoUri();
  const client = new MongoClient(mongoUri, { writeConcern: { w: 'majority' } });
  onTestFinished(() => client.close());
  const restored = fixture.collections.map(async ({ name, indexes, documents }) => {
    if (indexes.length > 0) await client.db().command({ createIndexes: name, indexes });
    if (documents.length > 0) await client.db().collection(name).insertMany(documents);
  });
  await Promise.all(restored);
  return { ...fixture, mongoUri };
}

describe.each(FORMATS)('a database in format %i', (format) => {
  it.each([0, 50])('opens, and resumes its waiting card, %i years from now', async (years) => {
    const { mongoUri, secret, token, identitySecret, messages } = await restore(format);
    const bank = await startBank();
    onTestFinished(bank.close);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + years * YEAR_MS, shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    // This model calls no tool, so the payment can only come from the journal.
    const scripted = scriptedModel((request) => {
      if (request.purpose.kind === 'route') return route('help');
      return resultsIn(request)[0]?.outcome ?? `${request.purpose.passages?.[0]?.text} [1]`;
    });
    const server = await startFoyer({ mongoUri, secret, providers: { scripted } });
    onTestFinished(server.close);
    const acme = server.foyer.tenant('acme');

    const chat = await server.chat('acme', { token });
    expect(chat.messages).toMatchObject(messages);
    expect(pendingCard(chat)).toMatchObject({ kind: 'confirm', arguments: { amount: 42 } });
    const filed = await acme.conversations.list({
      outcome: 'abandoned',
      agent: 'bank',
      having: 'actions',
      quietMinutes: 0,
    });
    expect(filed.conversations).toMatchObject([{ id: chat.conversationId }]);
    const { userId } = filed.conversations[0];
    const search = `${textOf(messages[0])} 42`;
    expect((await acme.conversations.list({ search })).conversations).toMatchObject([{ id: chat.conversationId }]);
    expect((await acme.users.list({ search: userId })).users).toMatchObject([{ id: userId, conversations: 1 }]);
    const customer = await acme.users.get(userId);
    expect(customer.connections).toMatchObject([{ agentId: 'bank', method: 'api_key' }]);
    expect(JSON.stringify(customer)).not.toContain('the-visitors-key');
    expect(textOf(await answer(chat))).toBe('done');
    expect(bank.received).toEqual([{ authorization: 'Bearer the-visitors-key', body: { amount: 42 } }]);
    // What the release's own calls were sent was not kept. The call after the card is this version's.
    const { steps } = await acme.conversations.timeline(chat.conversationId, chat.messages.at(-1).id);
    expect(steps.filter(({ prompt }) => prompt)).toEqual([steps.at(-1)]);

    expect(textOf(await say(chat, 'are returns free?'))).toContain('Returns are free for thirty days.');
    expect(await (await fetch(await chat.fileUrl(partsOf(chat, 'file')[0].id))).text()).toBe('My receipt');
    expect(await acme.identity.secret()).toBe(identitySecret);
    expect(await acme.audit.list({ type: 'side_effect' })).toHaveLength(4);
  });
});
