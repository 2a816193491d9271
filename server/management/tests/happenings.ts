import type { Trial, TrialCall, TrialTurn } from '../../../shared/admin/trials.js';
import { waitingCard } from '../../../shared/admin/waiting-card.js';
import type { CardPart } from '../../../shared/cards.js';
import type { Part } from '../../../shared/messages.js';

/** What the assistant did between two readings of a trial. */
export interface Happenings extends Pick<TrialTurn, 'agents' | 'refusals' | 'failures'> {
  calls: TrialCall[];
  /** The parts of its replies that are new. */
  parts: Part[];
  /** How things stand afterwards. */
  card: CardPart | undefined;
  handedOff: boolean;
  notices: string[];
}

export function happenings(before: Trial, after: Trial): Happenings {
  const replies = after.messages.filter(
    ({ id, role, seq }) => role === 'assistant' && before.messages.find((earlier) => earlier.id === id)?.seq !== seq,
  );
  const parts = replies.flatMap(({ id, parts: all }) => {
    const earlier = before.messages.find((message) => message.id === id)?.parts ?? [];
    const isOld = (part: Part): boolean =>
      earlier.some(
        (old) => old.id === part.id && (part.type === 'card' || JSON.stringify(old) === JSON.stringify(part)),
      );
    return all.filter((part) => !isOld(part));
  });
  const earlierOf = ({ id }: TrialTurn): TrialTurn | undefined => before.turns.find((turn) => turn.id === id);
  // A new message also changes the reply whose card it dismisses, and that reply's agent has done nothing.
  const begun = after.turns.filter((turn) => !earlierOf(turn));
  const resumed = after.turns.filter(({ id }) => replies.some((reply) => reply.id === id));
  const added = <Entry extends { key: string }>(of: (turn: TrialTurn) => Entry[]): Entry[] =>
    after.turns.flatMap((turn) => {
      const earlier = earlierOf(turn);
      return of(turn).filter(({ key }) => !earlier || !of(earlier).some((old) => old.key === key));
    });
  return {
    agents: [...new Set((begun.length > 0 ? begun : resumed).flatMap(({ agents }) => agents))],
    calls: added(({ calls }) => calls),
    refusals: added(({ refusals }) => refusals),
    failures: added(({ failures }) => failures),
    parts,
    card: waitingCard(after.messages),
    handedOff: after.handoff !== undefined,
    notices: after.notices.filter((notice) => !before.notices.includes(notice)),
  };
}
