import { randomBytes } from 'node:crypto';
import { createFoyer, type Foyer, type FoyerOptions, type TenantConfigInput, type UserProfile } from 'foyer-chat';
import { type Chat, type ChatOptions, connect, type Message, type Part } from 'foyer-chat/client';
import { emptyDatabase, spareDatabases, TEST_SECRET } from './database.js';
import { TEST_SEARCH } from './search.js';

/** A real server on an empty database, and real clients of it. `restart` keeps the database and the port. */
export async function startFoyer(options: FoyerOptions = {}) {
  const settings = {
    mongoUri: 'mongoUri' in options ? undefined : await emptyDatabase(),
    secret: TEST_SECRET,
    search: TEST_SEARCH,
    logLevel: 'silent',
    allowHosts: ['127.0.0.1', 'localhost'],
    ...options,
  } as FoyerOptions;
  // A database is used again only if the test never learnt where it is.
  let isPrivate = !('mongoUri' in options);
  const chats: Chat[] = [];
  let foyer: Foyer = await createFoyer(settings);
  const { url, port } = await foyer.listen({ port: 0, host: '127.0.0.1' });
  return {
    get foyer() {
      return foyer;
    },
    url,
    options: new Proxy(settings, {
      get(target, key) {
        if (key === 'mongoUri') isPrivate = false;
        return target[key];
      },
    }),
    async tenant(config: TenantConfigInput = {}) {
      return (await foyer.tenants.put(`t${randomBytes(6).toString('hex')}`, config)).id;
    },
    async chat(tenant: string, { user, ...rest }: { user?: UserProfile } & Partial<ChatOptions> = {}) {
      const chat = await connect({ url, tenant, token: user && (await foyer.tenant(tenant).signUser(user)), ...rest });
      chats.push(chat);
      return chat;
    },
    async restart(changes: FoyerOptions = {}) {
      if ('mongoUri' in changes) isPrivate = false;
      const online = chats.filter(({ connection }) => connection === 'online');
      const dropped = online.map((chat) => until(chat, () => chat.connection !== 'online'));
      await foyer.close();
      await Promise.all(dropped);
      foyer = await createFoyer(Object.assign(settings, changes));
      await foyer.listen({ port, host: '127.0.0.1' });
    },
    async close() {
      for (const chat of chats) chat.close();
      await foyer.close();
      if (isPrivate) spareDatabases.push(settings.mongoUri);
      isPrivate = false;
    },
  };
}

export type TestFoyer = Awaited<ReturnType<typeof startFoyer>>;

/** Resolves to the first truthy value of `read`, which is tried at every change of the chat. */
export function until<Value>(chat: Chat, read: () => Value): Promise<NonNullable<Value>> {
  return new Promise((resolve) => {
    const check = () => {
      const value = read();
      if (!value) return;
      chat.off('change', check);
      resolve(value);
    };
    chat.on('change', check);
    check();
  });
}

/** Sends a message, waits for its turn to end or pause, and gives the reply. */
export async function say(chat: Chat, text: string): Promise<Message> {
  await chat.send(text);
  await chat.idle();
  return chat.messages.at(-1) as Message;
}

export function partsOf<Type extends Part['type']>(source: Chat | Message, type: Type) {
  const parts = 'parts' in source ? source.parts : source.messages.flatMap((message) => message.parts);
  return parts.filter((part): part is Extract<Part, { type: Type }> => part.type === type);
}

export function pendingCard(chat: Chat) {
  const card = partsOf(chat, 'card').find(({ status }) => status === 'pending');
  if (!card) throw new Error(`No card is pending in ${JSON.stringify(chat.messages.at(-1))}`);
  return card;
}

/** Answers the first pending card, waits for the turn, and gives the last message. */
export async function answer(
  chat: Chat,
  accept = true,
  values?: Parameters<Chat['answer']>[1]['values'],
): Promise<Message> {
  await chat.answer(pendingCard(chat).id, { accept, values });
  await chat.idle();
  return chat.messages.at(-1) as Message;
}
