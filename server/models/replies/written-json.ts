import { isJsonObject, type Json } from '../../../shared/json.js';
import { digitsOf } from '../../../shared/long-numbers.js';
import { humanise } from '../../../shared/words.js';
import type { ModelReply, ModelRequest } from '../model.js';
import { callIds } from '../wire/history.js';
import { findOutsideStrings, listOf, objectOf, readExact, textOf } from '../wire/json.js';
import type { WireTools } from '../wire/tools.js';
import { CALL_MARKUP } from './held-text.js';
import { MAX_CALLS } from './limits.js';

const FOR_THE_CUSTOMER = ['agent', 'synthesis', 'summarise'];
const NO_CALLS = /^(?:<tool_call>\s*(?:\[\s*\]\s*)?<\/tool_call>\s*)+/;
const MAX_SPANS = 200;
const UNREADABLE_CALL = 'This call was written as text, and could not be read. Call the tool itself, with valid JSON.';

interface Span {
  start: number;
  end: number;
  /** Absent if it is not valid JSON, or never closes. */
  value?: Json;
}

interface WrittenCall {
  name: string;
  json: string;
}

/**
 * Settles the end of a reply, from where JSON or a call's markup began. A call that was written as text becomes a
 * call, which meets the gateway like any other. Bare data becomes a list. Data that is part of a sentence, and JSON
 * that an explanation shows as code or that was asked for, stay.
 */
export function settleWrittenJson(
  reply: ModelReply,
  { said, rest }: { said: string; rest: string },
  { request, tools }: { request: ModelRequest; tools: WireTools },
): ModelReply {
  if (NO_CALLS.test(rest)) {
    return settleWrittenJson(reply, { said, rest: rest.replace(NO_CALLS, '') }, { request, tools });
  }
  const spans = spansIn(rest);
  const written = spans.flatMap(({ value }) => callsIn(value)).slice(0, MAX_CALLS + 1);
  const isExample = said.trim() !== '' && (isInCode(said) || rest.startsWith('```'));
  const named = /"(?:name|tool|function)"\s*:\s*"([^"]{1,100})"/.exec(rest)?.[1];
  const looksLikeCall = named !== undefined && /"(?:arguments|parameters|args)"\s*:/.test(rest);
  const isOffered = tools.list.some(({ name }) => name === named);
  const isCall = CALL_MARKUP.test(rest) || (looksLikeCall && (isOffered || !(isExample || asksForJson(request))));

  if (!isCall) {
    const mayBeData = FOR_THE_CUSTOMER.includes(request.purpose.kind) && !asksForJson(request);
    const end = mayBeData ? endOfData(said, rest) : 0;
    const lists = asLists(rest.slice(0, end));
    return { ...reply, text: said + [lists, rest.slice(end)].filter(Boolean).join('\n\n') };
  }
  if (reply.stop !== 'end' || tools.list.length === 0) return { ...reply, text: said };
  const idOf = callIds(request.messages);
  const calls = written.map(({ name, json }) => tools.fromWire(idOf(''), name, json));
  if (calls.length === 0) calls.push({ ...tools.fromWire(idOf(''), named ?? 'tool', ''), malformed: UNREADABLE_CALL });
  // What follows a written call is the model's guess at its result, and its own blocks hold no call.
  return { ...reply, text: said, calls, stop: 'tools', raw: reply.raw && { ...reply.raw, content: null } };
}

function asksForJson({ system, purpose }: ModelRequest): boolean {
  return /\bjson\b/i.test(`${system} ${'query' in purpose ? purpose.query : ''}`);
}

/** The outermost objects, and lists of objects, in one pass. */
function spansIn(text: string): Span[] {
  const spans: Span[] = [];
  const opening = /(?:\[\s{0,8})?\{\s{0,16}"/g;
  for (let found = opening.exec(text); found && spans.length < MAX_SPANS; found = opening.exec(text)) {
    const end = endOf(text, found.index);
    spans.push({ start: found.index, end, value: readExact(text.slice(found.index, end)) });
    opening.lastIndex = end;
  }
  return spans;
}

function endOf(text: string, start: number): number {
  let depth = 0;
  const closes = (char?: string): boolean => {
    if (char === '{' || char === '[') depth++;
    return (char === '}' || char === ']') && --depth === 0;
  };
  return findOutsideStrings(text, start, closes) ?? text.length;
}

function callsIn(value: Json | undefined): WrittenCall[] {
  if (Array.isArray(value)) return value.flatMap(callsIn);
  const entry = objectOf(value);
  if (entry.tool_calls) return listOf(entry.tool_calls).flatMap(callsIn);
  if (isJsonObject(entry.function)) return callsIn(entry.function);
  const name = textOf(entry.name) || textOf(entry.tool) || textOf(entry.function);
  const input = entry.arguments ?? entry.parameters ?? entry.args;
  if (!name || (input === undefined && Object.keys(entry).length > 1)) return [];
  return [{ name, json: typeof input === 'string' ? input : JSON.stringify(input ?? {}) }];
}

/** After words, JSON is data only if it opens a line that is not code, and only up to any code that follows. */
function endOfData(said: string, rest: string): number {
  if (!said.trim()) return rest.length;
  if (isInCode(said) || !said.endsWith('\n')) return 0;
  return rest.includes('```') ? rest.indexOf('```') : rest.length;
}

function isInCode(said: string): boolean {
  return said.split('`').length % 2 === 0;
}

function asLists(text: string): string {
  const spans = spansIn(text);
  const words = (start: number, end?: number): string => text.slice(start, end).replaceAll(/```\w*/g, '');
  const pieces = spans.flatMap(({ start, value }, index) => [
    words(spans[index - 1]?.end ?? 0, start),
    value === undefined ? '' : linesOf(value, '').join('\n'),
  ]);
  if (spans.length < MAX_SPANS) pieces.push(words(spans.at(-1)?.end ?? 0));
  return pieces
    .map((piece) => piece.trim())
    .filter(Boolean)
    .join('\n\n');
}

function linesOf(value: Json, indent: string): string[] {
  if (typeof value !== 'object' || value === null) return value === null ? [] : [`${indent}- ${digitsOf(`${value}`)}`];
  if (Array.isArray(value)) return value.flatMap((item) => linesOf(item, indent));
  return Object.entries(value).flatMap(([key, child]) => {
    if (child === null || child === '') return [];
    if (typeof child !== 'object') return [`${indent}- ${humanise(key)}: ${digitsOf(`${child}`)}`];
    // Indents stop growing, or deep data would multiply in size.
    const inner = linesOf(child, indent.length < 8 ? `${indent}  ` : indent);
    return inner.length > 0 ? [`${indent}- ${humanise(key)}:`, ...inner] : [];
  });
}
