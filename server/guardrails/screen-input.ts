import { isJsonObject, type Json } from '../../shared/json.js';
import type { PageContext, Request } from '../../shared/requests.js';
import type { Caller } from '../identity/user.js';
import type { GuardrailConfig, TenantConfig } from '../tenants/config.js';
import type { Guardrails } from './guardrails.js';
import { redactPii } from './pii.js';

/** Nobody knows yet which agent will get a message, so every agent's `redact` rules apply; its others wait until it is picked. */
export function inputRules(config: TenantConfig): GuardrailConfig[] {
  const ofAgents = Object.values(config.agents).flatMap((agent) =>
    agent.guardrails.input.filter(({ fail_action }) => fail_action === 'redact'),
  );
  return [...config.guardrails.input, ...ofAgents];
}

/** A message as it may be stored. */
export async function screenInput(
  guardrails: Guardrails,
  rules: GuardrailConfig[],
  caller: Caller,
  request: Request<'message:send'>,
): Promise<Request<'message:send'>> {
  if (rules.length === 0) return request;
  const text = await guardrails.screen(request.text, {
    direction: 'input',
    rules,
    caller,
    conversationId: request.conversationId,
  });
  const piiRules = rules.filter(({ type, fail_action }) => type === 'pii_detection' && fail_action !== 'warn');
  const redact = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(redact);
    if (isJsonObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, redact(inner)]));
    if (typeof value !== 'string') return value;
    // An address carries an email as kim%40example.com.
    const decoded = value.replace(/%[2-7][\da-f]/gi, decodeURIComponent);
    const redacted = piiRules.reduce(
      (rest, { config: { entities } }) => redactPii(rest, Array.isArray(entities) ? entities.map(String) : undefined),
      decoded,
    );
    return redacted === decoded ? value : redacted;
  };
  // Redaction changes strings, and never the shape.
  return { ...request, text, context: request.context && (redact(request.context as Json) as PageContext) };
}
