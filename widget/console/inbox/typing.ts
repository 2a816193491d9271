import type { ConversationDetail, InboxApi, Principal } from 'foyer-chat/admin';
import { TYPING_EVERY_MS } from '../../../shared/limits.js';
import { customerName } from '../conversations/customer.js';
import { staffName } from '../shell/staff-name.js';
import { liveInbox } from './live-inbox.js';
import { isMe } from './me.js';

/** Everyone else who is typing in a conversation, in words. Empty for nobody. */
export function whoIsTyping(
  conversation: Pick<ConversationDetail, 'id' | 'userId' | 'user' | 'userName'>,
  principal: Principal,
): string {
  return liveInbox
    .typistsIn(conversation.id)
    .filter(({ staffId, name }) => !isMe({ id: staffId, name }, principal))
    .map(({ name = customerName(conversation), note }) => `${name} is ${note ? 'writing a note' : 'typing'}…`)
    .join(' ');
}

/** Tells the others that this person is typing, no more often than they need. */
export class TypingSignal {
  #told: { at: number; note: boolean } | undefined;
  /** One at a time, or a "stopped" could overtake its "typing". */
  #sending: Promise<unknown> = Promise.resolve();

  constructor(private readonly send: (options: Parameters<InboxApi['typing']>[1]) => Promise<void>) {}

  typed(note: boolean): void {
    if (this.#told && Date.now() - this.#told.at < TYPING_EVERY_MS) return;
    this.#told = { at: Date.now(), note };
    this.#tell(true, note);
  }

  stopped(): void {
    if (this.#told) this.#tell(false, this.#told.note);
    this.#told = undefined;
  }

  #tell(typing: boolean, note: boolean): void {
    const operator = staffName();
    if (operator) this.#sending = this.#sending.then(() => this.send({ operator, typing, note })).catch(() => {});
  }
}
