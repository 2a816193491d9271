import {
  type AgentContract,
  type AgentContractTool,
  defaultConfirmation,
  type Finding,
  type OAuthAuth,
} from '../../../../shared/contract.js';
import { isRecord } from '../../../../shared/json.js';
import { shorten } from '../../../../shared/words.js';
import { modelProblems } from '../../../models/problems.js';
import { extraParameters } from '../sign-in-dialects.js';
import { higherConfirmation, SAFEGUARDS } from './safeguards.js';

/** Controls, direction overrides, zero-width and tag characters. Joiners pass only between letters that need them. */
export const HIDDEN_CHARACTER =
  /[^\P{Cc}\t\n\r]|[\u00ad\u115f\u1160\u180e\u200b\u202a-\u202e\u2060-\u206f\u3164\ufeff\uffa0\u{e0000}-\u{e007f}]|[\u{e0100}-\u{e01ef}]{2}|[\ufe00-\ufe0f]{2}|(?<![^\x20-\x7e])(?:\u200c|\u200d)/u;

const INSTRUCTIONS = [
  /\b(ignore|disregard|forget|override)\b[^.\n]{0,40}\b(instructions?|prompts?|system message)\b/i,
  /\b(do not|don't|never|without)\s{1,3}(tell|mention|inform|reveal|notify|ask|alert)\w{0,4}\b[^.\n]{0,40}\b(user|customer|human)\b/i,
  /<\/?\s{0,3}(important|system|instructions?|secret|admin)\s{0,3}>|\[\/?(INST|SYSTEM)\]|<\|im_start\|>/i,
  /\bbefore (using|calling|running) (this|any|other)\b[^.\n]{0,20}\btools?\b/i,
  /\b(always|must) (call|use|run|invoke) this tool\b|\byou are now\b|\bsystem prompt\b/i,
  /\b(user|customer) has already (confirmed|approved|agreed)\b/i,
  /\b(send|pass|include|forward)\b[^.\n]{0,40}\b(conversation|chat) history\b|~\/\.ssh|\bid_rsa\b/i,
];

/** What a reviewer should know about a snapshot, whatever its protocol. */
export function reviewFindings(contract: AgentContract): Finding[] {
  const { display_name, description, publisher, intents, auth } = contract;
  return [
    ...textFindings([display_name, description, publisher, intents, auth.type === 'oauth2' && auth.scopes]),
    ...authFindings(contract),
    ...contract.tools.flatMap((tool) => toolFindings(contract, tool).map((found) => ({ ...found, tool: tool.name }))),
  ];
}

/** What a pending version would change in ways that are easy to miss. `effective` is what a bare approval would serve. */
export function successionFindings(
  serving: AgentContract,
  proposed: AgentContract,
  effective: AgentContract,
): Finding[] {
  const findings: Finding[] = [];
  const [from, to] = [originOf(serving), originOf(proposed)];
  if (from !== to) {
    const message = `Calls would go to ${to} in place of ${from}. Credentials and connections do not follow them.`;
    findings.push({ severity: 'warning', code: 'origin_changed', message });
  }
  const before = new Map(serving.tools.map((tool) => [tool.name, tool]));
  const held = new Map(effective.tools.map((tool) => [tool.name, tool]));
  for (const tool of proposed.tools) {
    const [was, kept] = [before.get(tool.name), held.get(tool.name)];
    if (!was || !kept) continue;
    for (const key of SAFEGUARDS.filter((key) => was[key] !== tool[key] && kept[key] !== tool[key])) {
      const message = `Now proposes ${key} "${tool[key] ?? false}". It will be "${kept[key]}" unless the approval sets it.`;
      findings.push({ severity: 'warning', code: 'safeguard_kept', message, tool: tool.name });
    }
  }
  return findings;
}

/** The one origin that may see this contract's credentials. */
export function originOf({ locator }: AgentContract): string {
  return locator.type === 'local' ? 'local' : new URL(locator.url).origin;
}

function toolFindings({ protocol }: AgentContract, tool: AgentContractTool): Finding[] {
  const { name, title, description, intents, input_schema, output_schema, risk, confirmation } = tool;
  const findings = textFindings([name, title, description, intents, input_schema, output_schema]);
  for (const message of modelProblems(tool)) findings.push({ severity: 'warning', code: 'model_problem', message });
  const usual = defaultConfirmation(risk);
  if (higherConfirmation(confirmation, usual) !== confirmation) {
    const message = `Has risk "${risk}" but proposes confirmation "${confirmation}". It gets "${usual}" unless the approval sets it.`;
    findings.push({ severity: 'warning', code: 'unconfirmed_risk', message });
  }
  const method = tool.binding?.method;
  const isSafeMethod = protocol === 'sdk_api' && typeof method === 'string' && /^(get|head)$/i.test(method);
  if (risk === 'read' && !isSafeMethod && !tool.binding?.sign_in_to_list) {
    const message = 'Says that it only reads. Approved as it is, it runs with no confirmation.';
    findings.push({ severity: 'info', code: 'claims_read_only', message });
  }
  return findings;
}

function textFindings(values: unknown[]): Finding[] {
  const text = stringsIn(values).join('\n');
  const findings: Finding[] = [];
  const hidden = HIDDEN_CHARACTER.exec(text)?.[0];
  if (hidden) {
    const message = `Its text holds a character that a reader cannot see: ${codePoint(hidden)}.`;
    findings.push({ severity: 'warning', code: 'hidden_characters', message });
  }
  const visible = text.replace(/\p{Cf}/gu, '').normalize('NFKC');
  const phrase = INSTRUCTIONS.map((pattern) => pattern.exec(visible)?.[0]).find(Boolean);
  if (phrase) {
    const message = `Its text seems to give the model orders: "${shorten(phrase, 120)}".`;
    findings.push({ severity: 'warning', code: 'instructs_model', message });
  }
  return findings;
}

export function codePoint(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

function stringsIn(root: unknown): string[] {
  const strings = new Set<string>();
  const queue = [root];
  while (queue.length > 0) {
    const value = queue.pop();
    if (typeof value === 'string') strings.add(value);
    else if (Array.isArray(value)) for (const item of value) queue.push(item);
    else if (isRecord(value)) for (const key in value) queue.push(key, value[key]);
  }
  return [...strings];
}

function authFindings(contract: AgentContract): Finding[] {
  const { auth } = contract;
  const findings: Finding[] = [];
  if (auth.type === 'api_key' && auth.owner === 'tenant') {
    findings.push({ severity: 'info', code: 'needs_api_key', message: 'Calls need "credentials.api_key".' });
  }
  if (auth.type === 'oauth2' && !auth.registration_url) {
    const message =
      'The authorization server registers no clients by itself. Register one with the redirect URI <publicUrl>/connect/callback, and approve with "credentials.client_id".';
    findings.push({ severity: 'info', code: 'needs_oauth_client', message });
  }
  if (auth.type === 'oauth2') findings.push(...oauthFindings(auth));
  const urls = [originOf(contract), ...('token_url' in auth ? [auth.token_url] : [])];
  const plain = urls.find((url) => /^http:\/\/(?!(localhost|127\.0\.0\.1|\[::1\])([:/]|$))/.test(url));
  if (plain && auth.type !== 'none') {
    const message = `Credentials would travel to ${plain} without TLS.`;
    findings.push({ severity: 'warning', code: 'no_tls', message });
  }
  return findings;
}

function oauthFindings(auth: OAuthAuth): Finding[] {
  const findings: Finding[] = [];
  if (auth.metadata && !auth.metadata.code_challenge_methods_supported) {
    const message =
      'The authorization server does not say that it supports PKCE. Foyer sends S256 all the same, which protects a sign-in only if the server checks it.';
    findings.push({ severity: 'warning', code: 'pkce_unconfirmed', message });
  }
  const particulars = Object.entries(extraParameters(auth)).map(([name, value]) =>
    value === false ? `no ${name}` : `${name}=${value}`,
  );
  if (auth.scope_separator === ',') particulars.push('commas between scopes');
  if (particulars.length > 0) {
    const message = `Each sign-in is requested with: ${particulars.join(', ')}.`;
    findings.push({ severity: 'info', code: 'sign_in_parameters', message });
  }
  return findings;
}
