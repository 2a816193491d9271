import { createHash } from 'node:crypto';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { checkObjectRoot, onlyKeys, rule, schemasIn } from './rules.js';

const PARAMETERS = `model max_tokens messages system tools tool_choice stream thinking output_config cache_control
  metadata stop_sequences service_tier`.split(/\s+/);
const STRICT_KEYWORDS = `type description title enum const default format pattern properties required
  additionalProperties items minItems anyOf allOf $ref $defs`.split(/\s+/);
const KEYWORDS = [
  ...STRICT_KEYWORDS,
  ...`$schema oneOf not prefixItems minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength
  maxItems uniqueItems patternProperties propertyNames minProperties maxProperties examples`.split(/\s+/),
];
const ajv = new Ajv2020({ strict: false });

export function blocksOf(content) {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
}

/** A running hash of all that precedes a block. Cache marks and message boundaries are no part of it. */
export class Prefix {
  #hash = createHash('sha256');

  constructor(body) {
    for (const part of [...(body.tools ?? []), ...blocksOf(body.system)]) this.add('setup', part);
  }

  add(role, { cache_control: _mark, ...block }) {
    this.#hash.update(JSON.stringify([role, block]));
  }

  sign(thinking = '') {
    return this.#hash.copy().update(thinking).digest('base64');
  }
}

/** Throws for the first thing that the Messages API would answer with a 400, as of version 2026-10-21. */
export function checkAnthropic({ path, headers, body }, paused: Set<string>): void {
  rule(path === '/v1/messages', `No such path: ${path}`);
  rule(headers['anthropic-version'], 'anthropic-version: header is required');
  onlyKeys(body, PARAMETERS, '');
  rule(typeof body.model === 'string' && body.model.startsWith('claude-'), `model: ${body.model} is not a model`);
  rule(Number.isInteger(body.max_tokens) && body.max_tokens > 0, 'max_tokens: Field required');
  rule(!body.thinking || body.thinking.type === 'adaptive', `thinking.type: ${body.thinking?.type} is not supported`);
  rule(!['any', 'tool'].includes(body.tool_choice?.type), 'tool_choice: forced tool use is not supported');
  const { effort, format } = body.output_config ?? {};
  rule([undefined, 'low', 'medium', 'high', 'xhigh', 'max'].includes(effort), 'output_config.effort: unknown value');
  if (format) checkStrict(format.schema, 'output_config.format.schema');
  for (const block of blocksOf(body.system)) rule(block.text.trim(), 'system: text blocks must be non-empty');
  checkTools(body.tools ?? []);
  checkMessages(body, paused);
  const marked = [body, ...(body.tools ?? []), ...blocksOf(body.system)]
    .concat(body.messages.flatMap((message) => blocksOf(message.content)))
    .filter((part) => part.cache_control);
  rule(marked.length <= 4, 'A maximum of 4 blocks with cache_control may be provided');
}

function checkTools(tools): void {
  rule(new Set(tools.map((tool) => tool.name)).size === tools.length, 'tools: Tool names must be unique');
  const strict = tools.filter((tool) => tool.strict);
  rule(strict.length <= 20, 'tools: too many strict tools');
  for (const [index, tool] of tools.entries()) {
    const where = `tools.${index}.input_schema`;
    const schema = tool.input_schema;
    onlyKeys(tool, ['name', 'description', 'input_schema', 'strict', 'cache_control'], `tools.${index}.`);
    rule(/^[a-zA-Z0-9_-]{1,64}$/.test(tool.name), `tools.${index}.name: String should match pattern`);
    checkObjectRoot(schema, where);
    for (const key of Object.keys(schema.properties ?? {})) {
      rule(/^[a-zA-Z0-9_.-]{1,64}$/.test(key), `${where}.properties: Property keys should match pattern`);
    }
    rule(ajv.validate('https://json-schema.org/draft/2020-12/schema', schema), `${where}: must match draft 2020-12`);
    for (const part of schemasIn(schema)) onlyKeys(part, KEYWORDS, `${where}: `);
    if (tool.strict) checkStrict(schema, where);
  }
}

function checkStrict(schema, where): void {
  let optional = 0;
  let unions = 0;
  for (const part of schemasIn(schema)) {
    onlyKeys(part, STRICT_KEYWORDS, `${where}: `);
    rule(part.type !== 'object' || part.additionalProperties === false, `${where}: additionalProperties must be false`);
    rule((part.minItems ?? 0) <= 1, `${where}: minItems must be 0 or 1`);
    rule(!part.anyOf || !(part.type || part.properties), `${where}: anyOf cannot stand beside type or properties`);
    rule(!part.$ref || part.$ref.startsWith('#/$defs/'), `${where}: recursive and external $ref are not supported`);
    optional += Object.keys(part.properties ?? {}).filter((key) => !part.required?.includes(key)).length;
    if (part.anyOf || Array.isArray(part.type)) unions++;
  }
  const visit = (node, open) => {
    for (const { $ref } of schemasIn({ ...node, $defs: {} })) {
      rule(!open.includes($ref), `${where}: recursive schemas are not supported`);
      if ($ref) visit(schema.$defs?.[$ref.slice('#/$defs/'.length)], [...open, $ref]);
    }
  };
  visit(schema, []);
  rule(optional <= 24 && unions <= 16, `${where}: too many optional or union-typed parameters`);
}

function checkMessages(body, paused): void {
  const turns = [];
  for (const { role, content } of body.messages) {
    rule(['user', 'assistant'].includes(role), `messages: unexpected role "${role}"`);
    rule(blocksOf(content).length > 0, 'messages: all messages must have non-empty content');
    if (turns.at(-1)?.role === role) turns.at(-1).blocks.push(...blocksOf(content));
    else turns.push({ role, blocks: [...blocksOf(content)] });
  }
  rule(turns[0]?.role === 'user', 'messages: the first message must use the "user" role');

  const prefix = new Prefix(body);
  const ids = new Set();
  let unanswered = [];
  for (const { role, blocks } of turns) {
    for (const block of blocks) {
      checkBlock(role, block, prefix);
      if (block.type === 'tool_result') {
        rule(unanswered.includes(block.tool_use_id), 'messages: unexpected tool_use_id in tool_result');
        unanswered = unanswered.filter((id) => id !== block.tool_use_id);
      } else if (role === 'user') rule(unanswered.length === 0, 'messages: tool_result blocks must come first');
      if (block.type === 'tool_use') {
        rule(!ids.has(block.id), 'messages: tool_use ids must be unique');
        ids.add(block.id);
        unanswered.push(block.id);
      }
      prefix.add(role, block);
    }
    rule(role === 'assistant' || unanswered.length === 0, 'messages: tool_use without a tool_result after it');
  }
  rule(unanswered.length === 0, 'messages: tool_use without a tool_result after it');
  rule(ids.size === 0 || body.tools?.length, 'messages: tool_use blocks need the tools parameter');
  rule(turns.at(-1).role === 'user' || paused.has(prefix.sign()), 'This model does not support prefill');
}

function checkBlock(role, block, prefix): void {
  const user = ['text', 'image', 'document', 'tool_result'];
  const allowed = role === 'user' ? user : ['text', 'thinking', 'redacted_thinking', 'tool_use'];
  rule(allowed.includes(block.type), `messages: a ${block.type} block is not permitted in ${role} messages`);
  if (block.type === 'text') {
    rule(block.text.trim(), 'messages: text content blocks must contain non-whitespace text');
    rule(role !== 'user' || !block.citations?.length, 'messages: citations are not permitted on user text');
  } else if (block.type === 'image') {
    rule(/^image\/(jpeg|png|gif|webp)$/.test(block.source.media_type), 'messages: unsupported image media_type');
  } else if (block.type === 'tool_use') {
    rule(/^[a-zA-Z0-9_-]+$/.test(block.id), 'messages: tool_use.id: String should match pattern');
    rule(/^[a-zA-Z0-9_-]{1,64}$/.test(block.name), 'messages: tool_use.name: String should match pattern');
    rule(block.input?.constructor === Object, 'messages: tool_use.input: Input should be an object');
  } else if (block.type === 'tool_result') {
    rule(!block.is_error || block.content?.length, 'messages: tool_result content cannot be empty if is_error');
  } else if (block.type.endsWith('thinking')) {
    const intact = (block.signature ?? block.data) === prefix.sign(block.thinking);
    rule(intact, 'messages: Invalid signature in thinking block: it is bound to a different conversation');
  }
}
