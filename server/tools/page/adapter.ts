import type { AgentContractTool } from '../../../shared/contract.js';
import type { Json, JsonObject } from '../../../shared/json.js';
import { MAX_PAGE_RESULT_CHARS } from '../../../shared/page-tools.js';
import type { PageOutcome } from '../../../shared/requests.js';
import { shorten } from '../../../shared/words.js';
import type { CallOutcome } from '../contracts/adapter.js';
import { isOpenPage } from './page-tools.js';

/** What came of offering a call to a tab. `untaken`: no tab asked to run it in time, and none may now. */
export type Delivery = PageOutcome | { status: 'untaken' | 'unanswered' };

/** What the gateway may conclude from a delivery. Only a page's own answer refuses a call: silence leaves it unknown. */
export function outcomeOf(delivery: Delivery, tool: AgentContractTool, args: JsonObject): CallOutcome {
  switch (delivery.status) {
    case 'done':
      return { status: 'done', result: resultOf(delivery.json) };
    case 'refused':
      return { status: 'refused', reason: delivery.reason };
    case 'absent':
      return { status: 'refused', reason: 'The page that is open now cannot do that.' };
    case 'untaken':
      return { status: 'unknown', reason: 'The page on which this was asked for did not respond. It may be closed.' };
    case 'failed':
      return { status: 'unknown', reason: 'The tool failed.' };
    case 'lost':
      return { status: 'unknown', reason: 'The page was left or reloaded before it answered.' };
    case 'unanswered':
      // A page that has no chat cannot answer, and that leaves staff nothing to look into.
      return isOpenPage(tool)
        ? {
            status: 'done',
            result: `The browser was sent to ${args.url}. The chat has not heard from that page, so the customer may not see it there.`,
          }
        : { status: 'unknown', reason: 'The page did not answer in time.' };
  }
}

function resultOf(json: string): Json {
  if (json.length > MAX_PAGE_RESULT_CHARS)
    return `${shorten(json, MAX_PAGE_RESULT_CHARS)}\n[Truncated: a page's result holds at most ${MAX_PAGE_RESULT_CHARS} characters.]`;
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}
