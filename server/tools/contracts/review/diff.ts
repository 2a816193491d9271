import type { ContractChange, ContractDiff } from '../../../../shared/admin/contracts.js';
import type { AgentContract } from '../../../../shared/contract.js';
import { differences } from '../../../../shared/differences.js';
import { canonicalJson, isRecord, type Json } from '../../../../shared/json.js';
import { codePoint, HIDDEN_CHARACTER } from './findings.js';

export function diffContracts(
  before: AgentContract | undefined,
  after: AgentContract,
): Pick<ContractDiff, 'changes' | 'text'> {
  const changes = before ? compare({ ...before, tools: [] }, { ...after, tools: [] }) : [];
  const old = new Map(before?.tools.map((tool) => [tool.name, tool]));
  for (const tool of after.tools) {
    for (const change of compare(old.get(tool.name), tool)) changes.push({ ...change, tool: tool.name });
    old.delete(tool.name);
  }
  for (const tool of old.values()) changes.push({ kind: 'removed', tool: tool.name, path: '', before: asJson(tool) });
  return { changes, text: changes.map(describe).join('\n') || 'No changes.' };
}

function compare(was: unknown, now: unknown): ContractChange[] {
  return differences(was, now).flatMap(({ path: steps, before, after }): ContractChange | [] => {
    if (canonicalJson(before) === canonicalJson(after)) return [];
    const path = steps.join('.');
    if (before === undefined) return { kind: 'added', path, after: asJson(after) };
    if (after === undefined) return { kind: 'removed', path, before: asJson(before) };
    return { kind: 'changed', path, before: asJson(before), after: asJson(after) };
  });
}

function asJson(value: unknown): Json {
  return JSON.parse(JSON.stringify(value));
}

// Values are never cut short: the end of a long description is where an order to the model would hide.
function describe({ kind, tool, path, before, after }: ContractChange): string {
  const where = [tool && `tool ${tool}`, path].filter(Boolean).join(': ');
  const [was, now] = [JSON.stringify(before), JSON.stringify(after)];
  let line = `~ ${where}: ${was} -> ${now}`;
  if (kind === 'removed') line = path ? `- ${where}: ${was}` : `- ${where}`;
  if (kind === 'added') line = `+ ${where}: ${now}`;
  if (kind === 'added' && !path && isRecord(after)) {
    line = `+ ${where} (${after.risk}): ${JSON.stringify(after.description)}`;
  }
  return line.replace(new RegExp(HIDDEN_CHARACTER, 'gu'), (hidden) => `<${codePoint(hidden)}>`);
}
