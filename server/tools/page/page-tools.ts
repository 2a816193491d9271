import type { PageToolConfig, TenantConfig } from '../../../shared/config/config.js';
import { type AgentContractTool, defaultConfirmation } from '../../../shared/contract.js';
import { OPEN_PAGE } from '../../../shared/page-tools.js';
import { humanise } from '../../../shared/words.js';

type Declaring = Pick<TenantConfig, 'page_tools' | 'agents' | 'origins'>;

export function isPageTool({ binding }: Pick<AgentContractTool, 'binding'>): boolean {
  return binding?.page === true;
}

export function isOpenPage(tool: Pick<AgentContractTool, 'name' | 'binding'>): boolean {
  return isPageTool(tool) && tool.name === OPEN_PAGE;
}

/** For `open_page`: the addresses that the config names. */
export function knownPages({ binding }: AgentContractTool): Record<string, string> {
  // `openPage` put them there.
  return binding?.pages as Record<string, string>;
}

/** The entries of `page_tools`, and the built-in one if an agent names it. */
export function pageToolNames({ page_tools = {}, agents }: Declaring): string[] {
  const isNamed = Object.values(agents).some(
    ({ tools, skills }) =>
      tools.includes(OPEN_PAGE) ||
      Object.values(skills).some(({ steps }) => steps.some((step) => 'tool' in step && step.tool === OPEN_PAGE)),
  );
  return [...new Set([...Object.keys(page_tools), ...(isNamed ? [OPEN_PAGE] : [])])];
}

/** What the config says of each page tool. A page supplies only the function, so nothing here comes from it. */
export function describePageTools(config: Declaring): AgentContractTool[] {
  return pageToolNames(config).map((name) => {
    const entry = config.page_tools?.[name] ?? {};
    return name === OPEN_PAGE ? openPage(entry, config.origins) : describe(name, entry);
  });
}

function describe(name: string, entry: PageToolConfig): AgentContractTool {
  const { title = humanise(name), description = title, risk = 'write', intents, output_hints } = entry;
  return {
    name,
    title,
    description,
    intents,
    input_schema: { type: 'object', properties: {}, ...entry.input_schema },
    output_hints,
    risk,
    confirmation: entry.confirmation ?? defaultConfirmation(risk),
    require_sign_in: entry.require_sign_in,
    scopes: [],
    idempotent: false,
    binding: { page: true },
  };
}

/** It is no read, so that it waits for the calls before it, and the calls after it find the new page. */
function openPage({ pages = {}, ...entry }: PageToolConfig, origins: string[]): AgentContractTool {
  const known = Object.entries(pages).map(([name, url]) => `${name}: ${url}`);
  const url = {
    type: 'string',
    title: 'Page',
    maxLength: 2000,
    description: `A path or a full address on this site. Do not guess one.${known.length > 0 ? ` Known pages: ${known.join('; ')}` : ''}`,
  };
  const described = describe(OPEN_PAGE, {
    title: 'Open a page',
    description: 'Takes the customer to another page of this site. That page may offer other tools.',
    confirmation: 'none',
    ...entry,
    input_schema: { properties: { url }, required: ['url'], additionalProperties: false },
  });
  return { ...described, binding: { page: true, pages, origins } };
}
