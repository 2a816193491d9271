import type { FoyerOptions } from 'foyer-chat';
import type { Chat } from 'foyer-chat/client';
import { Server } from 'socket.io';
import { textOf } from '../../../shared/messages.js';
import { emptyDatabase, spareDatabases } from '../../support/database.js';
import { startFoyer, type TestFoyer, until } from '../../support/foyer.js';
import { gate, type Stage, startStage } from '../../support/stage.js';

/** Long enough that neither a renewal nor a lapse can be what makes a test pass. */
export const ENDLESS_LEASE = 3600;

/** Two Foyers on one database. They share the stage's script and tools, and nothing else. */
export async function startPair(options: FoyerOptions = {}, otherOptions: FoyerOptions = {}) {
  const mongoUri = options.mongoUri ?? (await emptyDatabase());
  const stage = await startStage({ leaseSeconds: ENDLESS_LEASE, ...options, mongoUri });
  const other = await startFoyer({ ...stage.server.options, ...otherOptions });
  return {
    stage,
    other,
    tool(...[name, rest]: Parameters<Stage['tool']>) {
      stage.tool(name, rest);
      other.foyer.register({ tools: stage.tools });
      return name;
    },
    /** The same customer and conversation, in another tab. */
    tabOf: ({ token, conversationId }: Chat, server: TestFoyer = other) =>
      server.chat(stage.lastTenant, { token, conversationId }),
    async close() {
      await Promise.all([stage.server.close(), other.close()]);
      if (!options.mongoUri) spareDatabases.push(mongoUri);
    },
  };
}

export type Pair = Awaited<ReturnType<typeof startPair>>;

export const ONE_AGENT = { agents: { shop: { description: 'The shop' } } };

/** Makes the model a puppet. Resolves, once it is called, to a way to write its text and to end it. */
export function puppet(stage: Stage) {
  const called = gate<{ write(text: string): void; end(): void; signal: AbortSignal }>();
  stage.script((_request, { onText, signal }) => {
    return new Promise((resolve) => called.open({ write: onText, end: () => resolve({}), signal }));
  });
  return called;
}

/** Resolves when the last reply in each of these tabs has this text. */
export function showing(text: string, ...tabs: Chat[]) {
  const shows = ({ messages }: Chat) => messages.at(-1)?.role === 'assistant' && textOf(messages.at(-1)) === text;
  return Promise.all(tabs.map((tab) => until(tab, () => shows(tab))));
}

/** A Socket.IO adapter that joins the servers of one process, notes what it carries, and can lose it all. */
export function wire() {
  const members = new Set();
  const state = { carried: [] as { type: string }[], loses: false };
  class Wire extends new Server().adapter() {
    init() {
      members.add(this);
    }
    close() {
      members.delete(this);
    }
    serverSideEmit(packet) {
      if (state.loses) return;
      state.carried.push(JSON.parse(packet[1]));
      for (const member of members) if (member !== this) setImmediate(() => member.nsp._onServerSideEmit(packet));
    }
  }
  return Object.assign(state, { adapter: Wire });
}
