import type { ModelRequest } from 'foyer-chat';
import { connect } from 'foyer-chat/client';
import { scriptedModel } from 'foyer-chat/testing';
import { answer, partsOf, say } from '../../support/foyer.js';
import { resultsIn, route, textIn } from '../../support/stage.js';
import { openDatabase } from './database.js';
import type { Call, Records } from './folder.js';
import type { Case } from './oracle.js';
import { startShop } from './shop.js';

const FOLLOW_UP = 'What did you do?';
const isRound = ({ purpose }: ModelRequest) => purpose.kind === 'agent' && purpose.agent === 'retail';

/** Foyer in front of the shop, with a model that makes whatever calls a case lists, and a customer who confirms all. */
export async function startPlayer(records: Records) {
  const plans = new Map<string, { rounds: Call[][]; results: ReturnType<typeof resultsIn> }>();
  const scripted = scriptedModel((request: ModelRequest) => {
    const { kind, query } = request.purpose;
    if (kind === 'route') return route('retail');
    const plan = isRound(request) && plans.get(query);
    if (!plan) return 'Finished.';
    plan.results = resultsIn(request);
    const round = plan.rounds[request.messages.filter(({ role }) => role === 'tool').length];
    const offered = (name: string) => request.tools?.find((tool) => tool.name.endsWith(name))?.name ?? name;
    return round ? { calls: round.map((call) => ({ ...call, name: offered(call.name) })) } : 'Finished.';
  });

  const { foyer, url, service, addTenant, close } = await startShop({ providers: { scripted } });

  async function play(tenant: string, { kind, userId, message, calls, before, meanwhile, together }: Case) {
    const db = openDatabase(records);
    before?.(db);
    const sent = service.use(db);
    const token = await foyer.tenant(tenant).signUser({ id: userId });
    const oneByOne = calls.map((call) => [call]);
    const scripts = { conversations: oneByOne.map((round) => [round]), round: [[calls]] }[together] ?? [oneByOne];
    plans.clear();
    scripted.requests.length = 0;
    const chats = [];
    try {
      for (const [place, rounds] of scripts.entries()) {
        const text = place === 0 ? message : `${message} Again.`;
        plans.set(text, { rounds, results: [] });
        chats.push(await connect({ url, tenant, token, fresh: true }));
        await say(chats[place], text);
      }
      const isWaiting = (chat) => chat.messages.at(-1).status === 'waiting';
      const waited = chats.every(isWaiting);
      meanwhile?.(db);
      await Promise.all(
        chats.map(async (chat) => {
          while (isWaiting(chat)) await answer(chat);
        }),
      );
      const results = [...plans.values()].flatMap((plan) => plan.results);
      const cards = chats.flatMap((chat) => partsOf(chat, 'card')).length;
      const errors = chats.flatMap((chat) => partsOf(chat, 'error'));
      const rounds = scripted.requests.filter(isRound).length - cards;
      if (kind === 'task') await say(chats[0], FOLLOW_UP);
      const nextTurn = textIn(scripted.requests.findLast(isRound));
      return { results, sent, changes: db.changes(), waited, cards, errors, rounds, nextTurn };
    } finally {
      for (const chat of chats) chat.close();
    }
  }

  return { addTenant, play, close };
}

export type Player = Awaited<ReturnType<typeof startPlayer>>;
export type Played = Awaited<ReturnType<Player['play']>>;
