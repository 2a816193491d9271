import { FoyerError } from '../../../../shared/errors.js';
import { fingerprint } from '../../../platform/text/fingerprint.js';
import { type AgentRecord, servingVersion, type VersionRecord } from './agent-records.js';

// Whether a reviewer acts on what is still true. Each check throws a `conflict` that says what others have done.

/** Changes with every decision that bears on this version, and not with a look for drift. */
export function revisionOf(agent: AgentRecord, version: VersionRecord): string {
  const decisions = [version, servingVersion(agent)].map((one) => [one?.status, one?.decided_at, one?.by, one?.note]);
  return fingerprint([agent.serving, agent.decided, decisions]);
}

export function checkRevision(agent: AgentRecord, version: VersionRecord, seen: string | undefined): void {
  if (seen === undefined || seen === revisionOf(agent, version)) return;
  const heading = `"${agent.agent_id}" has changed since you read it, so nothing was done.`;
  throw new FoyerError('conflict', `${heading} ${standing(agent, version)}`);
}

/** Going back is asked for by name: with `rollback`, or by submitting the version again. */
export function checkNotOvertaken(agent: AgentRecord, version: VersionRecord): void {
  const itAndLater = agent.versions.slice(agent.versions.indexOf(version));
  if (version.status !== 'superseded' || !itAndLater.some(({ release }) => release)) return;
  const advice = version.release ? 'roll back to it' : 'submit it again';
  throw new FoyerError('conflict', `${standing(agent, version)} To serve "${version.id}" in its place, ${advice}.`);
}

/** A submission sets aside its agent's pending versions. */
export function checkPending(agent: AgentRecord, seen: string[] | undefined): void {
  const unseen = agent.versions.find(
    ({ id, status, cause }) => status === 'pending' && cause === 'submitted' && seen?.includes(id) === false,
  );
  if (!unseen) return;
  const by = unseen.by ?? 'Someone';
  const what = `version ${unseen.version} of "${agent.agent_id}"`;
  throw new FoyerError('conflict', `${by} submitted ${what} meanwhile, and yours would take its place.`);
}

function standing(agent: AgentRecord, version: VersionRecord): string {
  const told = ({ id, version: label, status, by, note }: VersionRecord): string => {
    const signed = status === 'superseded' ? '' : `${by ? ` by ${by}` : ''}${note ? `: "${note}"` : ''}`;
    return `Version ${label} (${id}) is ${status}${signed}.`;
  };
  return [...new Set([version, servingVersion(agent) ?? version])].map(told).join(' ');
}
