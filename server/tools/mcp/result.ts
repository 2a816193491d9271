import { z } from 'zod';
import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';
import { digitsOf, parseJsonExact, stringifyExact } from '../../../shared/long-numbers.js';
import { abridge } from '../contracts/abridge.js';
import type { CallOutcome } from '../contracts/adapter.js';

const optionalText = z.string().optional().catch(undefined);

const blockSchema = z.object({
  type: z.string(),
  text: optionalText,
  uri: optionalText,
  name: optionalText,
  description: optionalText,
  mimeType: optionalText,
  resource: z.object({ uri: optionalText, mimeType: optionalText, text: optionalText }).optional().catch(undefined),
});

const resultSchema = z.object({
  content: z.array(blockSchema).default([]),
  // It came out of JSON.parse, and walking a large result again would only cost time.
  structuredContent: z.custom<Json>().optional(),
  isError: z.boolean().optional().catch(undefined),
});

/** The server libraries check a tool's output after it has run, and report a mismatch like a refusal. */
const OUTPUT_FAULT = /output validation|output ?schema|structured ?content/i;
const INPUT_FAULT = /argument|param|input|required|unknown tool|not found|disabled/i;
const INVALID_PARAMS = -32602;
/** Parse error, invalid request, unknown method, header mismatch, missing capability and unsupported version. */
const NEVER_DISPATCHED = [-32700, -32600, -32601, -32020, -32021, -32022];

/** A server that wrote this key itself could claim no more than it can with a result. */
const PACKED = '\ufdd1\ufdeb\ufdd7\ufde2';
const packedSchema = z.object({
  [PACKED]: z.union([
    z.object({ status: z.literal('done'), result: z.custom<Json>((result) => result !== undefined) }),
    z.object({ status: z.enum(['refused', 'unknown']), reason: z.string() }),
  ]),
});

/** A result that carries an outcome through a library, for `outcomeOfResult` to take out. */
export function packOutcome(outcome: CallOutcome): object {
  return { resultType: 'complete', content: [], structuredContent: { [PACKED]: outcome } };
}

export function outcomeOfResult(raw: unknown): CallOutcome {
  const parsed = resultSchema.safeParse(raw);
  if (!parsed.success) return { status: 'unknown', reason: 'The server answered with something other than a result.' };
  const { content, structuredContent, isError } = parsed.data;
  const isPacked = isJsonObject(structuredContent) && PACKED in structuredContent;
  const packed = isPacked ? packedSchema.safeParse(structuredContent).data : undefined;
  if (packed) return packed[PACKED];
  const text = content.flatMap((block) => (block.type === 'text' ? [block.text ?? ''] : [])).join('\n\n');
  if (isError) {
    const data = structuredContent === undefined ? '' : stringifyExact(abridge(structuredContent));
    const reason = digitsOf(text) || data || 'The tool failed and gave no reason.';
    return { status: OUTPUT_FAULT.test(reason) ? 'unknown' : 'refused', reason };
  }

  const attachments = content.filter((block) => block.type !== 'text').map(attachmentOf);
  const value = structuredContent ?? dataIn(text) ?? text;
  const extras: JsonObject = {
    ...(structuredContent !== undefined && addsTo(structuredContent, text) && { text }),
    ...(attachments.length > 0 && { attachments }),
  };
  const names = Object.keys(extras);
  if (names.length === 0) return { status: 'done', result: value };
  const hasRoom = isJsonObject(value) && !names.some((name) => name in value);
  if (hasRoom) return { status: 'done', result: { ...value, ...extras } };
  // Output hints name the structured content's own fields, so those stay where they are.
  if (isJsonObject(value) && extras.text) return { status: 'done', result: { ...value, mcp_content: extras } };
  return { status: 'done', result: { [typeof value === 'string' ? 'text' : 'data']: value, ...extras } };
}

/** Text beside structured content usually repeats it, for clients that read only text. Some servers say more there. */
function addsTo(structured: Json, text: string): boolean {
  if (!isJsonObject(structured) || /^\s*([[{]|$)/.test(text)) return false;
  const words = Object.values(structured).map((value) =>
    [value]
      .flat()
      .map((item) => (typeof item === 'object' ? '' : digitsOf(String(item))))
      .join('\n\n'),
  );
  return !words.includes(text);
}

export function outcomeOfRpcFailure({ code, message }: { code: number; message: string }): CallOutcome {
  const aboutInput = code === INVALID_PARAMS && INPUT_FAULT.test(message) && !OUTPUT_FAULT.test(message);
  const status = aboutInput || NEVER_DISPATCHED.includes(code) ? 'refused' : 'unknown';
  return { status, reason: `${message} (MCP error ${code})` };
}

/** JSON sent as text is parsed, so that output hints can reach into it. */
function dataIn(text: string): Json | undefined {
  return /^\s*[[{]/.test(text) ? parseJsonExact(text) : undefined;
}

/** Images, audio and blobs are named but not carried: their base64 would only fill the model's context. */
function attachmentOf(block: z.infer<typeof blockSchema>): JsonObject {
  const fields = {
    type: block.type,
    name: block.name,
    description: block.description,
    url: block.uri ?? block.resource?.uri,
    media_type: block.mimeType ?? block.resource?.mimeType,
    text: block.resource?.text,
  };
  return JSON.parse(JSON.stringify(fields));
}
