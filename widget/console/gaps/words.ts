import type { Gap, GapReason } from 'foyer-chat/admin';
import type { TemplateResult } from 'lit';
import { count } from '../ui/format.js';
import { badge, type Tone } from '../ui/pieces.js';

const REASONS: [GapReason, Tone, string][] = [
  ['no_answer', 'warn', 'Unanswered'],
  ['rated_down', 'bad', 'Not helpful'],
  ['handed_off', 'info', 'Handed off'],
];

/** Why one question is in a gap, or how many of a gap's are there for each reason. */
export function reasonBadges(reasons: GapReason[] | Gap['reasons']): TemplateResult[] {
  return REASONS.flatMap(([reason, tone, label]) => {
    if (Array.isArray(reasons)) return reasons.includes(reason) ? [badge(tone, label)] : [];
    return reasons[reason] > 0 ? [badge(tone, `${label} · ${count(reasons[reason])}`)] : [];
  });
}
