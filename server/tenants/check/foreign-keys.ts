import { isRecord } from '../../../shared/json.js';
import { type Findings, nearest, type Path, quote } from './findings.js';

/**
 * Safety rules that Foyer cannot enforce. Running without one would be worse than not starting, so each is an error.
 * A key leaves this list by itself once the config's schema has it.
 */
const SAFETY_RULES =
  /guardrail|moderat|safety|approv|permission|redact|sandbox|(^|_)(pii|auth|roles?|deny|denied|blocked|allowed|(allow|deny|block|white|black)list)(_|$)/i;

/** Keys that protect something. Any of them, or a slip for one, is an error wherever it does not belong. */
const PROTECTING = 'rules guardrails require_sign_in confirmation requires_approval origins retention_days'.split(' ');

const RULE_KEYS = ['require', 'requires', 'bind', 'otherwise'];

/** Keys that say nothing to Foyer and lose nothing by it. `x-` keys are a place for YAML anchors. */
const HARMLESS = /^(version|\$schema|x-.*|agents\.[^.]+\.name|tools\.[^.]+\.name|rules\.\d+\.description)$/;

/** Orchid's keys, by the key above them, with what Foyer does in their place. They are never taken for misspellings. */
const UNSUPPORTED: [where: RegExp, keys: string, instead?: string][] = [
  [/^$/, 'events pipelines mcp_gateway external_agents startup storage checkpointer tracing upload config_storage'],
  [/^defaults$/, 'cache_enabled'],
  [/\.llm$/, 'retry_attempts', 'Failed model calls are always retried.'],
  [/\.rag$/, 'ingestion retrieval payload_indexes', 'Foyer has one way to chunk and search.'],
  [/^supervisor$/, 'system_prompt', 'Use "routing_system_prompt" or "synthesis_system_prompt".'],
  [/^supervisor$/, 'fallback_model', 'The supervisor uses defaults.llm.fallback_model.'],
  [/^supervisor$/, 'streaming_enabled memory'],
  [/^agents\.[^.]+$/, 'execution_hints parallel_tools', 'Independent reads run at once, and other calls in order.'],
  [/^agents\.[^.]+$/, 'children', 'Move them up, under "agents".'],
  [/^agents\.[^.]+$/, 'prompt_sections max_tool_rounds max_consecutive_dupes max_skill_depth'],
  [/\.mcp_servers\.\d+$/, 'type transport', 'The transport is detected.'],
  [/\.mcp_servers\.\d+$/, 'prompts resources discover_all_tools discover_all_prompts discover_all_resources'],
  [/\.mcp_servers\.\d+\.tools\.\d+$/, 'arguments', 'Give fixed arguments in a skill step.'],
  [/(^|\.)tools\.[^.]+$/, 'parallel_safe', 'Tools with "risk: read" run at once.'],
  [/(^|\.)tools\.[^.]+$/, 'rag'],
  [/\.mini_agent$/, 'tool_allowlist_mode', "A mini-agent always gets a subset of its agent's tools."],
  [/\.mini_agent$/, 'decomposer_model decomposer_prompt aggregator_prompt system_prompt_template stream_inner_tokens'],
];

/** What other products call a key of ours. */
const SYNONYMS = new Map([
  ['system_prompt', 'prompt'],
  ['instructions', 'prompt'],
  ['allowed_origins', 'origins'],
  ['policy', 'rules'],
  ['policies', 'rules'],
  ['condition', 'require'],
  ['args', 'arguments'],
  ['key', 'api_key'],
  ['url', 'base_url'],
]);

const STEP_KEYS = ['tool', 'source', 'arguments', 'agent', 'instruction'];

export interface Surroundings {
  /** The keys that belong here. */
  known: string[];
  /** Keys that belong a level or two further in, each with its dotted path from here. */
  deeper: Map<string, string>;
}

/** Decides what a key that the schema does not have amounts to: nothing, a warning or an error. */
export function judgeForeignKey(at: Path, value: unknown, { known, deeper }: Surroundings, findings: Findings): void {
  const key = String(at.at(-1));
  const parent = at.slice(0, -1).join('.');
  if (HARMLESS.test(at.join('.'))) return;

  const unsupported = UNSUPPORTED.find(([where, keys]) => where.test(parent) && keys.split(' ').includes(key));
  const meant = known.find((name) => name === SYNONYMS.get(key)) ?? nearest(key, known);
  const protecting = nearest(SYNONYMS.get(key) ?? key, PROTECTING);
  if (unsupported) {
    findings.warn(at, `${quote(key)} is not supported, and is ignored. ${unsupported[2] ?? ''}`.trim());
  } else if (/^agents\..+\.steps\.\d+$/.test(parent) && STEP_KEYS.includes(key)) {
    findings.error(
      at,
      `${quote(key)} does not fit this step: a step calls a tool or asks an agent, not both. Split it.`,
    );
  } else if (meant) {
    findings.error(at, `unknown key ${quote(key)}. Did you mean ${quote(meant)}?`);
  } else if (deeper.has(key)) {
    findings.error(at, `${quote(key)} does not belong here. Did you mean ${quote(deeper.get(key) ?? key)}?`);
  } else if (at[0] === 'rules') {
    findings.error(at, `unknown key ${quote(key)}. The keys here are: ${known.join(', ')}.`);
  } else if ((protecting === 'rules' || RULE_KEYS.includes(key)) && !asksNothing(value)) {
    findings.error(at, `${quote(key)} does nothing here. Write "rules" at the top level, where each names its tools.`);
  } else if (!protecting && !isSafetyRule(at)) {
    findings.warn(at, `unknown key ${quote(key)} is ignored. The keys here are: ${known.join(', ')}.`);
  } else if (!asksNothing(value)) {
    findings.error(
      at,
      `${quote(key)} looks like a safety rule, and Foyer cannot enforce it here. Remove it if you accept running without it.`,
    );
  }
}

/** Whatever stands inside a guardrail, or among a server's `auth`, is part of a rule too. */
function isSafetyRule(at: Path): boolean {
  const key = String(at.at(-1)).replace(/([a-z])([A-Z])/g, '$1_$2');
  return SAFETY_RULES.test(key) || /^(agents\.[^.]+\.)?(guardrails|mcp_servers\.\d+\.auth)\./.test(at.join('.'));
}

function asksNothing(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isRecord(value) ? Object.values(value).every(asksNothing) : value === null || value === undefined;
}
