import type { AgentContract, AgentContractTool } from '../../../shared/contract.js';
import { canonicalJson, isRecord } from '../../../shared/json.js';
import { pacer } from '../../platform/offload/pace.js';
import type { Decisions } from '../contracts/review/decisions.js';
import { effectiveContract } from '../contracts/review/effective.js';
import { withOnlySignIn } from '../contracts/review/sign-in-tool.js';
import { titleOf } from '../remote/text.js';

// A server may word its tools for whoever lists them. So a customer's view of a snapshot that was listed to another is
// what the two lists have in common: nothing of the other customer's, and nothing that was not approved.
//
// A view is named by the places in the snapshot that it leaves out. A place is a position at each level: `3.0.2` lies in
// the fourth tool. Connections and waiting turns store these names, so their meaning must not change.

/** The view of a customer whose own list is not known. */
export const UNLISTED = 'unlisted';

const HEADING = ['display_name', 'description', 'publisher', 'version'] as const;
const SCHEMA_NOTES = new Set(['title', 'description', 'default', 'examples']);

/** Names what `own` has in common with `approved`. A tool whose risk differs is not the same tool. */
export async function viewName(approved: AgentContract, own: AgentContract, tenant: string): Promise<string> {
  const listed = new Map(own.tools.map((tool) => [tool.name, tool]));
  const places: string[][] = [HEADING.filter((key) => approved[key] !== own[key])];
  const pace = pacer(tenant);
  let isAnyShared = false;
  for (const [index, tool] of approved.tools.entries()) {
    await pace();
    const twin = listed.get(tool.name);
    isAnyShared ||= twin?.risk === tool.risk;
    places.push(twin?.risk === tool.risk ? differences(tool, twin, `${index}`) : [`${index}`]);
  }
  return isAnyShared ? places.flat().join() : UNLISTED;
}

/** The view of that name, with the decisions applied. */
export function viewOf(snapshot: AgentContract, decisions: Decisions, name: string): AgentContract {
  const hidden = new Set(name === UNLISTED ? HEADING : name.split(','));
  const host = new URL(snapshot.tool_discovery.url ?? '').hostname;
  const plain = { display_name: host, description: host, publisher: undefined, version: '0' };
  const contract = { ...snapshot };
  for (const key of HEADING) if (hidden.has(key)) Object.assign(contract, { [key]: plain[key] });
  if (name === UNLISTED) return effectiveContract(withOnlySignIn(contract), decisions);

  const touched = new Set([...hidden].map((place) => place.split('.')[0]));
  const loosened = new Set<string>();
  contract.tools = snapshot.tools.flatMap((tool, index) => {
    if (!touched.has(`${index}`)) return tool;
    if (hidden.has(`${index}`)) return [];
    const title = titleOf(tool.name);
    // Only the texts and parts of the schemas can have gone: the rest follows from the name and the risk.
    const shared = { title, description: title, ...without(tool, hidden, `${index}`) } as AgentContractTool;
    if (rulesOf(shared) !== rulesOf(tool)) loosened.add(tool.name);
    return shared;
  });
  // A waiver was given for the approved arguments. Where others now fit too, the customer sees them first.
  const settings = new Map(decisions.tools);
  for (const { name, confirmation } of effectiveContract(contract, decisions).tools) {
    if (loosened.has(name) && confirmation === 'none')
      settings.set(name, { ...settings.get(name), confirmation: 'confirm' });
  }
  return effectiveContract(contract, { ...decisions, tools: [...settings] });
}

function differences(approved: unknown, own: unknown, place: string): string[] {
  if (!isRecord(approved) || !isRecord(own)) return canonicalJson(approved) === canonicalJson(own) ? [] : [place];
  const owned = new Map(Object.entries(own));
  return Object.entries(approved).flatMap(([key, value], at) => differences(value, owned.get(key), `${place}.${at}`));
}

function without(value: object, hidden: Set<string>, place: string): object {
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner], at) => {
      const here = `${place}.${at}`;
      return hidden.has(here) ? [] : [[key, isRecord(inner) ? without(inner, hidden, here) : inner]];
    }),
  );
}

/** What a tool's arguments must fit. A record under the name of a note may be a parameter of that name. */
function rulesOf({ input_schema }: AgentContractTool): string {
  return JSON.stringify(input_schema, (key, value) => (SCHEMA_NOTES.has(key) && !isRecord(value) ? undefined : value));
}
