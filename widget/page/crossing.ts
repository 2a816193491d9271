// Both ends of a trip to another of the tenant's origins, whose storage the browser keeps apart.
import { CHAT_STAYS_BEHIND, type Welcome } from '../../shared/page-tools.js';
import type { PassShown } from '../../shared/requests.js';
import type { Visit } from '../chat/visit.js';
import type { Chat } from '../client/chat.js';
import { randomId } from '../client/random-id.js';
import { arrival, leaveAfterAnswer, wait } from './open-page.js';
import { type Carried, takePass, withPass } from './pass.js';
import { stored } from './tab.js';

/** How long a page that is expected to identify its user gets to do so. */
const IDENTIFY_MS = 4000;
const PROOF_KEY = 'foyer:proof';

const passUrl = ({ server, tenant }: Visit): string => `${server}/tenants/${encodeURIComponent(tenant)}/pass`;
const relayUrl = (visit: Visit): string => `${passUrl(visit)}/relay`;

/** Resolves only if the chat cannot go along. Otherwise it is the next page that answers the call. */
export async function depart(visit: Visit, chat: Chat, load: string, to: URL): Promise<string> {
  const { pass } = await chat.link.request('page:pass', { conversationId: chat.conversationId, load });
  if (pass) {
    const carried = { tenant: visit.tenant, pass, signedIn: !!chat.session?.user.signedIn };
    const url = withPass(to, carried);
    // A user's pass is of use to that user alone, so it matters not how it came.
    await (carried.signedIn ? new Promise(() => location.assign(url)) : post(relayUrl(visit), { pass, url }));
  }
  leaveAfterAnswer(to.href);
  return CHAT_STAYS_BEHIND;
}

/** Leaves the page by a form. Resolves if the site's `form-action` forbids that. */
function post(action: string, fields: Record<string, string>): Promise<unknown> {
  // A frame has a referrer policy of its own. Under the site's, the post might not say which origin it came from.
  const frame = document.createElement('iframe');
  frame.style.setProperty('display', 'none', 'important');
  document.documentElement.append(frame);
  addEventListener('pagehide', () => frame.remove(), { once: true });
  const page = frame.contentDocument ?? document;
  page.head.append(Object.assign(page.createElement('meta'), { name: 'referrer', content: 'origin' }));
  const form = Object.assign(page.createElement('form'), { method: 'post', action, target: '_parent' });
  for (const [name, value] of Object.entries(fields))
    form.append(Object.assign(page.createElement('input'), { type: 'hidden', name, value }));
  page.body.append(form);
  return new Promise((resolve) => {
    for (const target of [page, document])
      target.addEventListener('securitypolicyviolation', ({ effectiveDirective, disposition }) => {
        if (effectiveDirective === 'form-action' && disposition === 'enforce') resolve(frame.remove());
      });
    form.submit();
  });
}

/** Shows the server the pass that this page was opened with, and takes up the conversation if it may. */
export async function arrive(visit: Visit, tab: string, makeRoom: () => void): Promise<void> {
  const { tenant, presence } = visit;
  const carried = takePass(tenant);
  if (!carried) return;
  const relayed = wasRelayed(visit, carried);
  await arrival();
  const until = Date.now() + (carried.signedIn || presence.tenure.user || presence.pending ? IDENTIFY_MS : 0);
  while ((presence.pending || !presence.user) && Date.now() < until) await presence.changeOr(wait(until - Date.now()));

  // Every tab of this origin is the visitor that the seed names, even one that connects while the server is being asked.
  presence.begin();
  const { memory } = visit;
  const { user, recentToken, tenure } = presence;
  const here = user ? { token: recentToken || user } : { anonymousToken: memory.visitorToken(tenure.seed) };
  const shown: PassShown = { pass: carried.pass, tab, ...here, relayed };
  const response = await fetch(passUrl(visit), { method: 'POST', body: JSON.stringify(shown), credentials: 'omit' });
  const { conversationId, mustCheck }: Welcome = await response.json();
  if (mustCheck) return check(visit, carried);
  if (!conversationId || memory !== visit.memory) return;
  // A chat that had connected here did so as a visitor who has now been joined to the one who arrived.
  if (!user && visit.chat) visit.reconnect();
  await visit.open(conversationId);
  makeRoom();
  visit.tab.write({ open: true });
  visit.chat?.refresh();
}

/** Undefined if only the check can tell. A referrer that is cut down to Foyer's origin may be another tenant's relay. */
function wasRelayed(visit: Visit, { proof }: Carried): boolean | undefined {
  const secret = stored((storage) => storage.getItem(PROOF_KEY));
  stored((storage) => storage.removeItem(PROOF_KEY));
  if (proof !== undefined) return !!secret && proof === secret;
  const [{ type = '' } = {}] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  // A reload and Back repeat an earlier referrer.
  return (type === 'navigate' && document.referrer === relayUrl(visit)) || undefined;
}

/** Goes to Foyer's check and back. It brings a new secret back only if this tab carried the pass through the relay. */
function check(visit: Visit, carried: Carried): void {
  const secret = randomId();
  stored((storage) => storage.setItem(PROOF_KEY, secret));
  const back = (proof: string): string => withPass(location, { ...carried, proof });
  const question = new URLSearchParams({ pass: carried.pass, yes: back(secret), no: back('') });
  location.replace(`${passUrl(visit)}/check?origin=${encodeURIComponent(location.origin)}#${question}`);
}
