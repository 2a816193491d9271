import { FoyerError } from '../../../shared/errors.js';
import type { Json } from '../../../shared/json.js';
import type { OutboundInit } from '../../platform/outbound/outbound.js';
import type { Credential, ToolCall } from '../contracts/adapter.js';
import { type Binding, bindingSchema, type ParameterBinding } from './binding.js';
import { bodyOf } from './request-body.js';
import { inlineValue, joinPairs, namedValues, type Pair, percentEncode } from './styles.js';

/** Servers commonly refuse a header of more than 8 KB. */
const MAX_PREVIEW_HEADER = 6000;

type Given = [parameter: ParameterBinding, value: Json];

/** Throws when an argument cannot be sent as one value. */
export function requestFor(call: ToolCall): { url: URL; init: OutboundInit } {
  const { locator } = call.contract;
  if (locator.type !== 'http') throw new FoyerError('invalid_contract', 'The contract has no HTTP address.');
  const binding = bindingSchema.parse(call.tool.binding);
  const given = (place: ParameterBinding['in']): Given[] =>
    (binding.parameters ?? [])
      .filter((parameter) => parameter.in === place && Object.hasOwn(call.arguments, parameter.argument))
      .map((parameter) => [parameter, call.arguments[parameter.argument] ?? null]);
  const pairs = (place: 'query' | 'cookie'): Pair[] =>
    given(place).flatMap(([parameter, value]) => namedValues(parameter.name, value, parameter));

  const url = new URL(locator.url);
  const [template = '', fixedQuery] = binding.path.split('?');
  url.pathname = (binding.base_path ?? url.pathname).replace(/\/+$/, '') + pathOf(template, given('path'));
  const query = joinPairs(without(pairs('query'), Object.keys(call.credential?.query ?? {})), '&');
  url.search = [url.search.slice(1), fixedQuery, query].filter(Boolean).join('&');

  const headers = headersOf(binding, given('header'), call);
  const body = bodyOf(binding, call.arguments);
  if (body) headers.set('content-type', body.contentType);
  const credential = withCookies(call.credential ?? { headers: {} }, pairs('cookie'));
  return { url, init: { method: binding.method, headers, body: body?.text, credential } };
}

function pathOf(template: string, given: Given[]): string {
  const fill = (segment: string): string => {
    let argument: string | undefined;
    const filled = segment.replace(/\{([^{}]+)\}/g, (_, name: string) => {
      const [parameter, value = null] = given.find(([candidate]) => candidate.name === name) ?? [];
      argument = parameter?.argument ?? name;
      if (!parameter || value === null) throw refusal(argument, 'is required');
      return inlineValue(name, value, parameter, percentEncode);
    });
    // Encoding cannot protect a dot segment, and some proxies decode a slash before they resolve one.
    if (argument && (filled === '' || filled === '.' || /(^|%2F|%5C)\.\.($|%2F|%5C|%3B)/.test(filled))) {
      throw refusal(argument, 'is part of an address, so it cannot be empty, "." or "..", nor have ".." as a step');
    }
    return filled;
  };
  return template
    .split(/\/(?![^{}]*\})/)
    .map(fill)
    .join('/');
}

function headersOf(binding: Binding, given: Given[], call: ToolCall): Headers {
  const headers = new Headers({ accept: binding.accept ?? 'application/json, */*;q=0.8' });
  for (const [parameter, value] of given) {
    if (value === null) continue;
    const text = inlineValue(parameter.name, value, parameter, (raw) => raw);
    if (/[^\t -~\xa0-\xff]/.test(text)) {
      throw refusal(parameter.argument, 'is sent as a header, so it must be one line of Latin characters');
    }
    headers.set(parameter.name, text);
  }
  if (binding.idempotency_header || (binding.method !== 'GET' && binding.method !== 'HEAD')) {
    const key = call.idempotencyKey.replace(/[^!-~]+/g, encodeURIComponent);
    headers.set(binding.idempotency_header ?? 'idempotency-key', key);
  }
  for (const [name, value] of Object.entries(call.traceHeaders ?? {})) headers.set(name, value);
  if (binding.context) {
    if (call.conversationId) headers.set('foyer-conversation', call.conversationId);
    const preview = call.preview && Buffer.from(JSON.stringify(call.preview)).toString('base64url');
    if (preview && preview.length <= MAX_PREVIEW_HEADER) headers.set('foyer-preview', preview);
  }
  return headers;
}

/** A request has one `Cookie` header, which the credential and the arguments share. */
function withCookies(credential: Credential, cookies: Pair[]): Credential {
  if (cookies.length === 0) return credential;
  const [name = 'cookie', own = ''] = Object.entries(credential.headers).find(([key]) => /^cookie$/i.test(key)) ?? [];
  const taken = own.split(';').map((cookie) => cookie.split('=')[0]?.trim() ?? '');
  const header = [own, joinPairs(without(cookies, taken), '; ')].filter(Boolean).join('; ');
  return { ...credential, headers: { ...credential.headers, [name]: header } };
}

/** Drops whatever a server might read as one of these names: frameworks fold case, brackets, dots and spaces. */
function without(pairs: Pair[], names: string[]): Pair[] {
  const folded = (name: string): string => name.trim().toLowerCase().replace(/[. ]/g, '_');
  const taken = new Set(names.map(folded));
  return pairs.filter(([encoded]) => {
    const name = folded(decodeURIComponent(encoded));
    return !taken.has(name) && !taken.has(name.split('[')[0] ?? '');
  });
}

function refusal(argument: string, reason: string): FoyerError {
  return new FoyerError('invalid_request', `"${argument}" ${reason}.`);
}
