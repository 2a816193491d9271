import { type Chat, connect } from 'foyer-chat/client';
import { textOf } from '../../../shared/messages.js';
import { assertWholeAnswer, inLanes, now, QUESTION } from './scenario.js';

/** One turn as its customer sees it: from `send` to the first text, and to the end. `onText` gets each new piece. */
export async function turn(chat: Chat, question = QUESTION, onText?: (text: string) => void) {
  const began = now();
  const earlier = chat.messages.at(-1)?.id;
  let [firstMs, seen] = [0, 0];
  const stop = chat.on('change', ({ messages }) => {
    const reply = messages.at(-1);
    const text = reply?.role === 'assistant' && reply.id !== earlier ? textOf(reply) : '';
    if (text.length <= seen) return;
    firstMs ||= now() - began;
    onText?.(text.slice(seen));
    seen = text.length;
  });
  await chat.send(question);
  await chat.idle();
  const wholeMs = now() - began;
  stop();
  assertWholeAnswer(textOf(chat.messages.at(-1)));
  return { firstMs, wholeMs };
}

export async function withCustomers<Value>(
  address: { url: string; tenant: string },
  count: number,
  use: (chats: Chat[]) => Promise<Value>,
): Promise<Value> {
  const chats = await inLanes(count, 25, () => connect(address));
  try {
    return await use(chats);
  } finally {
    for (const chat of chats) chat.close();
  }
}
