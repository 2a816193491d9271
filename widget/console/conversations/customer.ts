import type { ConversationDetail, ConversationSummary } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { icon } from '../ui/icons.js';
import { badge, type Tone } from '../ui/pieces.js';
import { initials } from '../ui/text.js';

type Customer = Pick<ConversationDetail, 'userId' | 'user' | 'userName'>;

const VISITOR = 'anon:';
const TONES: Tone[] = ['info', 'good', 'special', 'warn'];

export function customerName({ userId, user, userName }: Customer): string {
  return userName || user?.name || user?.email || (userId.startsWith(VISITOR) ? `Visitor ${userId.slice(-4)}` : userId);
}

export function portrait(customer: Customer): TemplateResult {
  const { userId } = customer;
  if (userId.startsWith(VISITOR)) return html`<span class="emblem round plain">${icon('person')}</span>`;
  const tone = TONES[[...userId].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % TONES.length];
  return html`<span class="emblem round ${tone}" aria-hidden="true">${initials(customerName(customer))}</span>`;
}

export function titleOf({ title }: Pick<ConversationSummary, 'title'>): TemplateResult {
  return html`<bdi>${title || 'Untitled conversation'}</bdi>`;
}

export function handoffBadge({ handoff }: ConversationSummary): unknown {
  if (!handoff) return nothing;
  if (handoff.status === 'requested') return badge('warn', 'Waiting', 'clock');
  if (handoff.status === 'missed') return badge('bad', 'Missed', handoff.email ? 'mail' : undefined);
  return badge('good', html`With <bdi>${handoff.operator}</bdi>`, 'person');
}

/** The start of the last message, without the marks that Markdown would have turned into looks. */
export function lastWords({ last }: ConversationSummary): string {
  if (!last || last.role === 'user') return last?.text ?? '';
  return last.text.replace(/\[([^\]]*)\]\([^)]*\)/g, '$1').replace(/\*\*|`|^#+ | \[\d+\]/gm, '');
}

export function ratingBadge(rating: 'up' | 'down'): TemplateResult {
  return rating === 'up' ? badge('good', 'Helpful', 'like') : badge('bad', 'Not helpful', 'dislike');
}
