import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';
import { mayHoldLongNumber, parseJsonExact, stringifyExact } from '../../../shared/long-numbers.js';
import { SMALL_JSON, TINY_JSON } from '../../platform/offload/offload.js';
import type { Job } from '../../platform/offload/process-pool.js';
import { abridge } from '../contracts/abridge.js';
import { type Arrival, jsonText } from '../remote/messages.js';
import { packTools } from './packed-tools.js';
import { outcomeOfResult, packOutcome } from './result.js';

const MAX_BATCH = 100;
const ENVELOPE = `jsonrpc id method params result error code message progressToken progress total protocolVersion
  supportedVersions capabilities tools serverInfo name version resultType ttlMs cacheScope`;

export const READ_MESSAGE: Job<Arrival, string> = { module: import.meta.url, run: readMessage };

/** A server's message, made small enough for a library to parse on the server's thread, and with its numbers safe. */
export function readMessage({ json, wanted }: Arrival): string {
  const text = jsonText(json);
  if (text.length <= TINY_JSON && !mayHoldLongNumber(text)) return text;
  const parsed = parseJsonExact(text);
  if (parsed === undefined) return text.slice(0, TINY_JSON);
  const rewrite = (message: Json): string => {
    if (isJsonObject(message) && isJsonObject(message.result)) {
      const result = standIn(message.result, text.length, wanted);
      if (result) return JSON.stringify({ jsonrpc: '2.0', id: abridge(message.id), result });
    }
    return message === parsed && text.length <= SMALL_JSON ? text : stringifyExact(abridge(message, ENVELOPE));
  };
  return Array.isArray(parsed) ? `[${parsed.slice(0, MAX_BATCH).map(rewrite)}]` : rewrite(parsed);
}

/** What the library is given in place of a call's result or a page of tools. */
function standIn(result: JsonObject, size: number, wanted: string | undefined): object | undefined {
  if (wanted === undefined) {
    const { tools, ...rest } = result;
    if (!Array.isArray(tools)) return undefined;
    return Object.assign({ tools: packTools(tools) }, abridge(rest, 'nextCursor'));
  }
  if (result.resultType === 'input_required') {
    const reason = 'The tool asked a question that is too large to show.';
    return size > SMALL_JSON ? packOutcome({ status: 'refused', reason }) : undefined;
  }
  const outcome = outcomeOfResult(result);
  if (outcome.status === 'done') return packOutcome({ ...outcome, result: abridge(outcome.result, wanted) });
  return packOutcome('reason' in outcome ? { ...outcome, reason: String(abridge(outcome.reason)) } : outcome);
}
