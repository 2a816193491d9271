import { messageOf } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import { OFFLINE_MODEL } from '../../models/model.js';
import { compileSchema } from '../../platform/schemas/validator.js';
import { originProblem } from '../origins.js';
import { type Findings, keysOf, members, type Path, quote, strings, suggest, valueAt } from './findings.js';

const EMBEDDING_MODEL = ['defaults', 'rag', 'embedding_model'];

/** Reports values that have the right type and still cannot work. */
export function checkValues(document: unknown, providers: string[], findings: Findings): void {
  for (const [index, origin] of strings(valueAt(document, ['origins']))) {
    const problem = originProblem(origin);
    if (problem) findings.error(['origins', index], `origin ${quote(origin)} ${problem}`);
  }
  checkProviders(document, providers, findings);
  checkModels(document, providers, findings);
  for (const [name, tool] of members(valueAt(document, ['page_tools'])))
    checkInputSchema(tool.input_schema, ['page_tools', name, 'input_schema'], findings);
  for (const [name, tool] of members(valueAt(document, ['tools']))) {
    checkInputSchema(tool.input_schema, ['tools', name, 'input_schema'], findings);
    checkApproval(tool, ['tools', name], findings);
  }
  for (const [name, agent] of members(valueAt(document, ['agents']))) {
    for (const [index, server] of members(agent.mcp_servers)) {
      const at = ['agents', name, 'mcp_servers', index];
      checkUrl(server.url, [...at, 'url'], findings);
      for (const [place, tool] of members(server.tools)) checkApproval(tool, [...at, 'tools', place], findings);
    }
  }
  checkLocale(valueAt(document, ['widget', 'locale']), findings);
}

function checkProviders(document: unknown, providers: string[], findings: Findings): void {
  for (const [key, provider] of members(valueAt(document, ['providers']))) {
    const name = String(key);
    checkUrl(provider.base_url, ['providers', name, 'base_url'], findings);
    if (providers.includes(name) || provider.base_url !== undefined) continue;
    const fix = suggest(name, providers, 'Or give it the "base_url" of an OpenAI-compatible API.');
    findings.error(['providers', name], `no provider is named ${quote(name)}. ${fix}`);
  }
}

function checkModels(document: unknown, providers: string[], findings: Findings): void {
  const known = [...providers, ...keysOf(valueAt(document, ['providers']))];
  const owners = [['defaults'], ...keysOf(valueAt(document, ['agents'])).map((name) => ['agents', name])];
  const places = [
    ...owners.flatMap((owner) => ['model', 'fallback_model'].map((key) => [...owner, 'llm', key])),
    ['supervisor', 'routing_model'],
    ['supervisor', 'history_summary_model'],
    EMBEDDING_MODEL,
  ];
  for (const at of places) {
    const model = valueAt(document, at);
    const provider = typeof model === 'string' && /^([\w-]+)\/./.exec(model)?.[1];
    if (!provider) continue;
    if (at === EMBEDDING_MODEL && provider === 'local' && !known.includes(provider)) {
      findings.error(
        at,
        'write "local" alone. The server\'s "localModel" (FOYER_LOCAL_MODEL) says which model that is.',
      );
    } else if (!known.includes(provider)) {
      const fix = suggest(provider, known, `For an OpenAI-compatible API, set providers.${provider}.base_url.`);
      findings.error(at, `no provider is named ${quote(provider)}. ${fix}`);
    } else if (at === EMBEDDING_MODEL && (provider === 'anthropic' || provider === 'offline')) {
      findings.error(at, `${provider} has no embedding model. Use openai, google or ollama, or leave this key out.`);
    } else if (provider === 'offline' && model !== OFFLINE_MODEL) {
      findings.error(at, `there is one offline model. Did you mean ${quote(OFFLINE_MODEL)}?`);
    }
  }
}

function checkInputSchema(schema: unknown, at: Path, findings: Findings): void {
  if (!isRecord(schema)) return;
  try {
    compileSchema(schema);
    if ((schema.type ?? 'object') !== 'object') {
      findings.error(at, 'a tool\'s arguments are an object. Write "type: object", and put this under "properties".');
    }
  } catch (error) {
    findings.error(at, messageOf(error));
  }
}

function checkApproval(tool: Record<string, unknown>, at: Path, findings: Findings): void {
  if (tool.requires_approval !== true || tool.confirmation !== 'none') return;
  findings.error([...at, 'confirmation'], '"confirmation: none" contradicts "requires_approval: true". Remove one.');
}

function checkUrl(url: unknown, at: Path, findings: Findings): void {
  if (typeof url !== 'string' || !URL.canParse(url)) return;
  const { username, password } = new URL(url);
  if (username || password) {
    findings.error(at, 'this URL holds a user name or password, which would be stored unencrypted. Remove it.');
  }
}

function checkLocale(locale: unknown, findings: Findings): void {
  if (typeof locale !== 'string') return;
  try {
    Intl.getCanonicalLocales(locale);
  } catch {
    findings.error(['widget', 'locale'], `${quote(locale)} is not a language tag. Write one such as "de" or "pt-BR".`);
  }
}
