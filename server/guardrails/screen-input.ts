import { isJsonObject, type Json } from '../../shared/json.js';
import type { PageContext, Request } from '../../shared/requests.js';
import type { Caller } from '../identity/user.js';
import type { TenantConfig } from '../tenants/config.js';
import type { Guardrails } from './guardrails.js';
import { redactPii } from './pii.js';

/**
 * A message as it may be stored. Nobody knows yet which agent will get it, so every agent's `redact` rules apply here;
 * an agent's other input rules wait until it is picked.
 */
export async function screenInput(
  guardrails: Guardrails,
  config: TenantConfig,
  caller: Caller,
  request: Request<'message:send'>,
): Promise<Request<'message:send'>> {
  const ofAgents = Object.values(config.agents).flatMap((agent) =>
    agent.guardrails.input.filter(({ fail_action }) => fail_action === 'redact'),
  );
  const rules = [...config.guardrails.input, ...ofAgents];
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
    return piiRules.reduce(
      (rest, { config: { entities } }) => redactPii(rest, Array.isArray(entities) ? entities.map(String) : undefined),
      value,
    );
  };
  // Redaction changes strings, and never the shape.
  return { ...request, text, context: request.context && (redact(request.context as Json) as PageContext) };
}
