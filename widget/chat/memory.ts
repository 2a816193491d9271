import { type Message, textOf } from '../../shared/messages.js';
import type { Chat } from '../client/chat.js';
import { Stored } from './storage.js';

const HOUR_MS = 3_600_000;
const BLANK_BROWSER = { anonymousToken: '', user: '', seenIn: '', seen: 0, listenUntil: 0 };
const BLANK_TAB = { open: false, expanded: false, user: '' };
const BLANK_DESK = { conversationId: '', started: false, draft: '', outbox: '', refused: '', parked: '' };

export type Desk = Stored<typeof BLANK_DESK>;

/** What the widget keeps between pages. A signed token is never part of it. */
export class Memory {
  /** Shared by every tab. `listenUntil` is how long a closed widget still connects, to count replies. */
  readonly browser: Stored<typeof BLANK_BROWSER>;
  readonly tab: Stored<typeof BLANK_TAB>;
  // A page often starts anonymous and identifies its user a moment later, so each has a desk of their own.
  readonly visitorDesk: Desk;
  readonly userDesk: Desk;

  constructor(key: string) {
    this.browser = new Stored('localStorage', key, BLANK_BROWSER);
    this.tab = new Stored('sessionStorage', key, BLANK_TAB);
    this.visitorDesk = new Stored('sessionStorage', `${key}:visitor`, BLANK_DESK);
    this.userDesk = new Stored('sessionStorage', `${key}:user`, BLANK_DESK);
  }

  /** Drops what another user left, and hands this one what they began before signing in. */
  signIn(user: string): void {
    if (this.tab.read().user !== user) this.userDesk.clear();
    const { draft, ...begun } = this.visitorDesk.read();
    if (draft) this.userDesk.write({ draft });
    if (begun.started || begun.parked) this.userDesk.write(begun);
    this.visitorDesk.clear();
    if (this.browser.read().user !== user) this.browser.write({ user: '' });
  }

  forgetUser(): void {
    this.userDesk.clear();
    this.tab.write({ user: '' });
  }

  record(chat: Chat, desk: Desk, user: string): void {
    const { conversationId, messages, session } = chat;
    // When the server refuses the client, not the message, the message waits for the next one.
    const waiting = chat.connection === 'closed' ? /^(sending|unsent)$/ : /^sending$/;
    const sending = messages.filter(({ status }) => waiting.test(status));
    const outbox = sending.length > 0 ? JSON.stringify(sending) : '';
    const refused = messages
      .filter(({ status }) => status === 'unsent' && !waiting.test(status))
      .map(textOf)
      .join('\n');
    desk.write({ outbox, refused, started: messages.length > 0, ...(conversationId && { conversationId }) });
    if (user) this.tab.write({ user });
    const last = messages.at(-1);
    if (!session || !last) return;
    const listenUntil = Date.parse(last.createdAt) + (chat.handoff ? 24 * HOUR_MS : HOUR_MS);
    // Tabs that connect at once each get a visitor of their own. The one that is chatted in is kept.
    this.browser.write({ listenUntil, ...(session.token && { anonymousToken: session.token }) });
  }

  /** Puts the words of refused messages back in the draft, once their transcript is left behind. */
  reclaim(desk: Desk): void {
    const { refused, draft } = desk.read();
    if (refused) desk.write({ refused: '', draft: `${refused}\n${draft}`.trim() });
  }

  /** Puts the draft away with its conversation, and takes out that of the next. An unlisted conversation hands its own on. */
  swapDraft(desk: Desk, next = ''): void {
    this.reclaim(desk);
    const { draft, conversationId, started, parked } = desk.read();
    const drafts = new URLSearchParams(parked);
    if (started && draft) drafts.set(conversationId, draft);
    const found = drafts.get(next) ?? '';
    drafts.delete(next);
    desk.write({ draft: started ? found : [found, draft].join('\n').trim(), parked: `${drafts}` });
  }

  dropDraft(desk: Desk, conversationId: string): void {
    const drafts = new URLSearchParams(desk.read().parked);
    drafts.delete(conversationId);
    desk.write({ parked: `${drafts}` });
  }

  /** Sends what an earlier page had not got through. The ids are the same, so nothing is stored twice. */
  resend(chat: Chat, outbox: string): void {
    try {
      for (const message of JSON.parse(outbox || '[]') as Message[]) {
        const files = message.parts.filter((part) => part.type === 'file');
        chat.send(textOf(message), { id: message.id, files }).catch(() => {});
      }
    } catch {
      // Junk in storage holds no message.
    }
  }

  /** Counts the replies that came after the last one seen in any tab. */
  unread({ conversationId, messages }: Chat, looking: boolean): number {
    if (!conversationId) return 0;
    const replies = messages.filter(({ role, status }) => role !== 'user' && status !== 'working');
    if (looking || !this.browser.read().seenIn) {
      this.browser.write({ seenIn: conversationId, seen: replies.at(-1)?.seq ?? 0 });
    }
    const { seenIn, seen } = this.browser.read();
    return seenIn === conversationId ? replies.filter(({ seq, feedback }) => seq > seen && !feedback).length : 0;
  }
}
