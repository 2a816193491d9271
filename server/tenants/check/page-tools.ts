import { OPEN_PAGE } from '../../../shared/page-tools.js';
import { originAllowed } from '../origins.js';
import { type Findings, keysOf, members, quote, strings, valueAt } from './findings.js';

/** `registered` are the names of the process's tools. */
export function checkPageTools(document: unknown, registered: string[], findings: Findings): void {
  const taken = [...keysOf(valueAt(document, ['tools'])), ...registered];
  const origins = strings(valueAt(document, ['origins'])).map(([, origin]) => origin);
  for (const [name, tool] of members(valueAt(document, ['page_tools']))) {
    const at = ['page_tools', name];
    if (taken.includes(String(name)))
      findings.error(at, `a tool on the server is named ${quote(String(name))} too. Give each its own name.`);
    if (name !== OPEN_PAGE) {
      if (!tool.description) findings.error(at, 'it needs a "description", from which the model learns what it does.');
      if (tool.pages) findings.error([...at, 'pages'], `only "${OPEN_PAGE}" has pages.`);
      continue;
    }
    for (const key of ['parameters', 'input_schema', 'risk'].filter((key) => key in tool))
      findings.error([...at, key], `"${OPEN_PAGE}" is built in, so this cannot be set. List its pages under "pages".`);
    for (const page of keysOf(tool.pages)) {
      const url = String(valueAt(tool.pages, [page]));
      const isOwn = URL.canParse(url) ? originAllowed(new URL(url).origin, origins) : /^\/(?![/\\])/.test(url);
      if (!isOwn) findings.error([...at, 'pages', page], 'must start with "/", or be an address on one of "origins".');
    }
  }
}
