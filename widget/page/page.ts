// Page tools in the widget. Only a site that has some fetches this file.
import { OPEN_PAGE } from '../../shared/page-tools.js';
import type { Chat } from '../client/chat.js';
import { done, type Page, PageRunner } from '../client/page-runner.js';
import { isTool, type PageTool, TOOL_SHAPE } from '../client/page-tool.js';
import { randomId } from '../client/random-id.js';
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

/** `given` lists what the site has registered for this chat. `makeRoom` is called before a page is opened. */
export function runnerFor(chat: Chat, given: () => PageTool[], makeRoom: () => void): PageRunner {
  const usable = (): PageTool[] =>
    given().filter((tool) => {
      if (!isTool(tool)) return complain(TOOL_SHAPE);
      return (
        chat.session?.pageTools?.includes(tool.name) || complain(`"${tool.name}" is not among the tenant's page_tools.`)
      );
    });
  usable();
  return new PageRunner(chat, {
    ...shared,
    // The gateway has checked the arguments of `openPage`.
    tools: async () =>
      [openPage as unknown as PageTool, ...(await webMcpTools()), ...usable()].map((tool) =>
        awaitingArrival(tool, makeRoom),
      ),
  });
}

/** A site's own `open_page`, which goes through its router, also gives the new view time to register its tools. */
function awaitingArrival(tool: PageTool, makeRoom: () => void): PageTool {
  if (tool.name !== OPEN_PAGE) return tool;
  return {
    name: OPEN_PAGE,
    execute: async (args, context) => {
      makeRoom();
      const said = await tool.execute(args, context);
      return typeof said === 'string' ? said : arrival();
    },
  };
}

function complain(text: string): false {
  if (!complaints.has(text)) console.error('[Foyer]', text);
  complaints.add(text);
  return false;
}
