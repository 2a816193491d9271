// Both ends of a trip to another of the tenant's origins, whose storage the browser keeps apart.
import { CHAT_STAYS_BEHIND, type Welcome } from '../../shared/page-tools.js';
import type { PassShown } from '../../shared/requests.js';
import type { Visit } from '../chat/visit.js';
import type { Chat } from '../client/chat.js';
import { arrival, leaveAfterAnswer, wait } from './open-page.js';
import { leavePass, takePass } from './pass.js';

/** How long a page that is expected to identify its user gets to do so. */
const IDENTIFY_MS = 4000;

/** With a pass, it is the next page that answers the call. */
export async function depart({ tenant }: Visit, chat: Chat, load: string, to: URL): Promise<string> {
  const { pass } = await chat.link.request('page:pass', { conversationId: chat.conversationId, load });
  if (!pass || !leavePass(tenant, to, { pass, signedIn: !!chat.session?.user.signedIn })) {
    leaveAfterAnswer(to.href);
    return CHAT_STAYS_BEHIND;
  }
  // The next page has to see which origin sent it, whatever this one's referrer policy is.
  Object.assign(document.createElement('a'), { href: to.href, target: '_self', referrerPolicy: 'origin' }).click();
  return new Promise(() => {});
}

/** Shows the server the pass that this page was opened with, and takes up the conversation if it may. */
export async function arrive(visit: Visit, tab: string, makeRoom: () => void): Promise<void> {
  const { server, tenant, presence } = visit;
  const carried = takePass(tenant);
  if (!carried) return;
  await arrival();
  const until = Date.now() + (carried.signedIn || presence.tenure.user || presence.pending ? IDENTIFY_MS : 0);
  while ((presence.pending || !presence.user) && Date.now() < until) await presence.changeOr(wait(until - Date.now()));

  const { memory, desk } = visit;
  const { user } = presence;
  const { anonymousToken } = memory.browser.read();
  // Another site can name the tab and then send it Back, to a page whose referrer is right.
  const [{ type = '' } = {}] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const from = type === 'navigate' ? document.referrer.split('/', 3).join('/') : '';
  const hasUnsent = desk.letters.values().length > 0;
  const shown: PassShown = { pass: carried.pass, tab, from, user, anonymousToken, hasUnsent };
  const request = { method: 'POST', body: JSON.stringify(shown), credentials: 'omit' } as const;
  const response = await fetch(`${server}/tenants/${encodeURIComponent(tenant)}/pass`, request);
  const { conversationId, token }: Welcome = await response.json();
  if (!conversationId || memory !== visit.memory || user !== presence.user) return;
  if (token && token !== anonymousToken) {
    // Someone has begun to chat here while the server was being asked.
    if (visit.chat?.messages[0]) return;
    memory.browser.write({ anonymousToken: token });
    visit.reconnect();
  }
  await visit.open(conversationId);
  makeRoom();
  visit.tab.write({ open: true });
  visit.chat?.refresh();
}

/** A chat that has nothing in it gives way to a visitor who has arrived in another tab, or what is said in it would be lost. */
export function yieldToArrivals(visit: Visit, chat: Chat): void {
  addEventListener('storage', () => {
    const [own, { anonymousToken }] = [chat.session?.token, visit.memory.browser.read()];
    if (visit.chat === chat && !chat.messages[0] && own && anonymousToken && anonymousToken !== own) visit.reconnect();
  });
}
