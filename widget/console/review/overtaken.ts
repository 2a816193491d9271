import type { ContractSummary, ContractVersion, TenantApi } from 'foyer-chat/admin';
import { type Difference, differences } from '../../../shared/differences.js';
import { Conflict } from '../ui/conflict.js';
import { gist } from './evidence.js';
import { INSTALLS } from './words.js';

/** A version, and all of its agent's, as a page read them. */
export interface Reading {
  version: ContractVersion;
  siblings: ContractSummary[];
}

export class ContractConflict extends Conflict {
  /** The version that took this one's place, if one did. */
  successor: ContractVersion | undefined;
}

export function isOpen({ status, inherited_from }: ContractSummary): boolean {
  return (status === 'pending' || status === 'approved') && !inherited_from;
}

/** Says who decided what between two readings. */
export async function conflictBetween(
  contracts: TenantApi['contracts'],
  seen: Reading,
  now: Reading,
  advice: string,
): Promise<ContractConflict> {
  const newest = (status: string): ContractSummary | undefined => now.siblings.find((one) => one.status === status);
  const next = (seen.version.status === 'pending' && newest('pending')) || newest('approved');
  const successor = next && !isOpen(now.version) ? await contracts.get(next.id) : undefined;
  const news = now.siblings.flatMap((version) => newsOf(version, seen)).join(' ');
  const changes = settingsChanged(seen.version, successor ?? now.version);
  return Object.assign(new ContractConflict(news || 'This agent has changed.', advice, changes), { successor });
}

function newsOf({ id, status, cause, version, by, note, decided_at }: ContractSummary, seen: Reading): string[] {
  const before = seen.siblings.find((one) => one.id === id);
  if (status === 'superseded' || (before?.status === status && before.decided_at === decided_at)) return [];
  const which = id === seen.version.id ? 'this version' : `another version (${version})`;
  if (status === 'pending' && cause !== 'submitted') return [`The agent changed, and ${which} waits for review.`];
  const deed = status === 'pending' ? 'submitted' : before?.status === status ? 'saved changes to' : status;
  return [`${by ?? 'Someone else'} ${deed} ${which} meanwhile${note ? `: “${note}”` : '.'}`];
}

function settingsChanged(before: ContractVersion, after: ContractVersion): Difference[] {
  const settingsOf = ({ install, effective }: ContractVersion): object => ({
    install: INSTALLS.find(([value]) => value === install)?.[1],
    ...effective,
    tools: Object.fromEntries(effective.tools.map((tool) => [tool.name, tool])),
  });
  return differences(settingsOf(before), settingsOf(after)).map((change) => {
    const isWholeTool = change.path.length === 2 && change.path[0] === 'tools';
    return isWholeTool ? { ...change, before: gist(change.before), after: gist(change.after) } : change;
  });
}
