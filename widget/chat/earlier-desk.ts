import { type Message, textOf } from '../../shared/messages.js';
import { Desk } from './desk.js';

/** Release 0.1 kept a desk as one record in `sessionStorage`. A tab that was open through the upgrade still has it. */
Desk.openEarlier = (key, user, desk) => {
  try {
    const name = `${key}:${user ? 'user' : 'visitor'}`;
    const record = JSON.parse(sessionStorage.getItem(name) ?? '');
    sessionStorage.removeItem(name);
    if (user && JSON.parse(sessionStorage.getItem(key) ?? '').user !== user) return;
    const { conversationId, started, draft, refused, parked, outbox } = record;
    for (const [id, text] of new URLSearchParams(parked)) {
      desk.place.write({ conversationId: id, started: true });
      desk.draft = text;
    }
    if (typeof started !== 'boolean') return;
    desk.place.write({ conversationId, started });
    desk.draft = `${refused}\n${draft}`.trim();
    for (const message of JSON.parse(outbox || '[]') as Message[]) {
      const { id, parts, createdAt } = message;
      const files = parts.filter((part) => part.type === 'file');
      desk.letters.set(id, { id, text: textOf(message), files, conversationId, writtenAt: Date.parse(createdAt) });
    }
  } catch {
    // There is no such record, or it is junk.
  }
};
