// Page tools in the widget. Only a site that has some fetches this file.
import { OPEN_PAGE } from '../../shared/page-tools.js';
import type { Visit } from '../chat/visit.js';
import type { Chat } from '../client/chat.js';
import { done, type Page, PageRunner } from '../client/page-runner.js';
import { isTool, type PageTool, TOOL_SHAPE } from '../client/page-tool.js';
import { randomId } from '../client/random-id.js';
import { arrive, depart } from './crossing.js';
import { arrival, openPage } from './open-page.js';
import { nameTab } from './tab.js';
import { webMcpTools } from './web-mcp.js';

const shared: Omit<Page, 'tools'> = {
  tab: nameTab(),
  load: randomId(),
  runs: new Map(),
  url: () => location.href,
  inherit: async ({ tool }) => (tool === OPEN_PAGE ? done(await arrival()) : { status: 'lost' }),
};
const complaints = new Set<string>();

/** A pass that comes to nothing leaves the chat as it was, and the turn ends by its own clock. */
export function welcome(visit: Visit, makeRoom: () => void): void {
  arrive(visit, shared.tab, makeRoom).catch(() => {});
}

/** `given` lists what the site has registered for this chat. `makeRoom` is called before a page is opened. */
export function runnerFor(chat: Chat, given: () => PageTool[], visit: Visit, makeRoom: () => void): PageRunner {
  const usable = (): PageTool[] =>
    given().filter((tool) => {
      if (!isTool(tool)) return complain(TOOL_SHAPE);
      return (
        chat.session?.pageTools?.includes(tool.name) || complain(`"${tool.name}" is not among the tenant's page_tools.`)
      );
    });
  usable();
  const cross = (to: URL): Promise<string> => depart(visit, chat, shared.load, to);
  return new PageRunner(chat, {
    ...shared,
    // The gateway has checked the arguments of `openPage`.
    tools: async () =>
      [openPage as unknown as PageTool, ...(await webMcpTools()), ...usable()].map((tool) =>
        awaitingArrival(tool, makeRoom, cross),
      ),
  });
}

/**
 * A site's own `open_page`, which goes through its router, also gives the new view time to register its tools. No router
 * reaches another origin.
 */
function awaitingArrival(tool: PageTool, makeRoom: () => void, cross: (to: URL) => Promise<string>): PageTool {
  if (tool.name !== OPEN_PAGE) return tool;
  return {
    name: OPEN_PAGE,
    execute: async (args, context) => {
      makeRoom();
      const to = new URL(`${args.url}`);
      const said = await (to.origin === location.origin ? tool.execute(args, context) : cross(to));
      return typeof said === 'string' ? said : arrival();
    },
  };
}

function complain(text: string): false {
  if (!complaints.has(text)) console.error('[Foyer]', text);
  complaints.add(text);
  return false;
}
