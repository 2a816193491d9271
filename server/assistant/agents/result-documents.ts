import { fingerprint } from '../../platform/text/fingerprint.js';
import type { CallResult } from '../gateway/call-request.js';
import type { Team } from './team.js';

// The documents that `inject_to_rag` writes. Their ids say whose results they are, since not every agent may read them.

const RESULT_ID = /^result:(.+):[\w-]{27}$/;
/** In format 1 an id is the bare fingerprint, and only the title tells such a document from a page. */
const BARE_ID = /^[\w-]{27}$/;

export function resultId(agent: string, { tool, arguments: args }: CallResult): string {
  return `result:${agent}:${fingerprint([tool, args])}`;
}

/** The agents that may have written this document. None, if it is no tool's result. */
export function writersOf({ documentId, title }: { documentId: string; title: string }, team: Team): string[] {
  const agent = RESULT_ID.exec(documentId)?.[1];
  if (agent) return [agent];
  if (!BARE_ID.test(documentId)) return [];
  return [...team.values()]
    .filter(({ grantedTools }) => grantedTools.some(({ tool }) => tool.inject_to_rag && tool.title === title))
    .map(({ name }) => name);
}
