import type { Chat } from '../client/chat.js';
import type { Desk } from './desk.js';
import type { Memory } from './memory.js';
import type { Pigeonhole } from './pigeonhole.js';

interface Records {
  memory: Memory;
  desk: Desk;
  pigeonhole: Pigeonhole;
  /** The visitor's token that the chat presents. */
  visitor: string;
  /** Empty for a visitor. */
  user: string;
}

/**
 * Keeps what a later page needs in step with a chat. Call the result at each change, and say whether the customer is
 * `leaving` the open conversation.
 */
export function recorderOf(
  chat: Chat,
  { memory, desk, pigeonhole, visitor, user }: Records,
): (leaving: boolean) => void {
  let session = chat.session;
  let recorded = '';
  let followed = '';
  let unread = 0;
  return (leaving) => {
    if (chat.session && chat.session !== session) {
      session = chat.session;
      if (session.token) memory.browser.write({ anonymousToken: session.token });
      else memory.retire(visitor);
    }
    // Streamed text changes none of this, and so costs no storage.
    const { place, conversationId, messages, handoff } = chat;
    const mark = [place.conversationId, conversationId, messages.length, messages.at(-1)?.status, handoff?.status];
    if (`${mark}` !== recorded) {
      desk.follow(chat, leaving);
      memory.listen(chat, user);
      // Tabs that write at once can undo each other, and a later sign-in would then leave this visitor's messages behind.
      if (session?.token && chat.connection === 'online') memory.browser.write({ anonymousToken: session.token });
    }
    recorded = `${mark}`;
    // The socket tells only of the open conversation, so one that was left may need watching.
    if (chat.unread > unread || (followed && conversationId !== followed)) void pigeonhole.check();
    [followed, unread] = [conversationId, chat.unread];
  };
}
