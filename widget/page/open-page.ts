import { CHAT_STAYS_BEHIND, OPEN_PAGE } from '../../shared/page-tools.js';
import type { PageTool } from '../client/page-tool.js';
import { stored } from './tab.js';

/** How long a new page gets to load, and then to register its tools. */
const LOAD_MS = 5000;
const SETTLE_MS = 250;
/** Time for an answer to leave before its page does. */
const PARTING_MS = 500;

export const wait = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

export function leaveAfterAnswer(url: string): void {
  setTimeout(() => location.assign(url), PARTING_MS);
}

/** For an address on this origin, which the server has checked. Where the chat goes along, it is the next page that answers. */
export const openPage: PageTool<{ url: string }> = {
  name: OPEN_PAGE,
  execute({ url }) {
    const { pathname, search } = new URL(url);
    if (!stored(() => true)) {
      leaveAfterAnswer(url);
      return CHAT_STAYS_BEHIND;
    }
    location.assign(url);
    const loadsNothing = url.includes('#') && pathname + search === location.pathname + location.search;
    // A router may take the navigation over, in which case no next page comes.
    const routed = new Promise((resolve) =>
      window.navigation?.addEventListener('navigatesuccess', resolve, { once: true }),
    );
    return loadsNothing ? undefined : routed.then(() => undefined);
  },
};

/** Resolves to where the customer is, once that page has had time to register its tools. */
export async function arrival(): Promise<{ url: string; title: string }> {
  if (document.readyState !== 'complete')
    await Promise.race([wait(LOAD_MS), new Promise((resolve) => addEventListener('load', resolve, { once: true }))]);
  await wait(SETTLE_MS);
  return { url: location.origin + location.pathname, title: `${document.title}` };
}
