import type { ConversationDetail, ConversationSummary } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { ANONYMOUS_PREFIX } from '../../../shared/user.js';
import { outcomeBadge } from '../overview/figures.js';
import { href } from '../shell/route.js';
import { plural } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { badge, type Tone } from '../ui/pieces.js';
import { initials } from '../ui/text.js';

type Customer = Pick<ConversationDetail, 'userId' | 'user' | 'userName'>;

const TONES: Tone[] = ['info', 'good', 'special', 'warn'];

export function customerName({ userId, user, userName }: Customer): string {
  return (
    userName ||
    user?.name ||
    user?.email ||
    (userId.startsWith(ANONYMOUS_PREFIX) ? `Visitor ${userId.slice(-4)}` : userId)
  );
}

/** Their name, leading to their page. */
export function customerLink(tenant: string, customer: Customer, look = ''): TemplateResult {
  return html`<a class="customer-link ${look}" href=${href([tenant, 'customers', customer.userId])}><span
    class="clip"><bdi>${customerName(customer)}</bdi></span></a>`;
}

export function portrait(customer: Customer): TemplateResult {
  const { userId } = customer;
  if (userId.startsWith(ANONYMOUS_PREFIX)) return html`<span class="emblem round plain">${icon('person')}</span>`;
  const tone = TONES[[...userId].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % TONES.length];
  return html`<span class="emblem round ${tone}" aria-hidden="true">${initials(customerName(customer))}</span>`;
}

export function titleOf({ title }: Pick<ConversationSummary, 'title'>): TemplateResult {
  return html`<bdi>${title || 'Untitled conversation'}</bdi>`;
}

export function handoffBadge({ handoff, handedOff }: ConversationSummary): unknown {
  if (!handoff) return handedOff ? badge('plain', 'Handed back', 'undo') : nothing;
  if (handoff.status === 'requested') return badge('warn', 'Waiting', 'clock');
  if (handoff.status === 'missed') return badge('bad', 'Missed', handoff.email ? 'mail' : undefined);
  return badge('good', html`With <bdi>${handoff.operator}</bdi>`, 'person');
}

/** Who has the conversation, as a sentence. */
export function whereabouts({ handoff }: ConversationSummary): string {
  if (!handoff) return 'The assistant has this conversation.';
  if (handoff.status === 'requested') return 'The customer is waiting for a person.';
  if (handoff.closed) return 'The team was away when they asked, so the assistant is back.';
  if (handoff.status === 'missed') return 'Nobody came in time, so the assistant is back.';
  return `${handoff.operator} has this conversation.`;
}

/** What happened between two readings of a conversation, in sentences. */
export function newsBetween(seen: ConversationDetail, now: ConversationDetail): string {
  const arrived = now.messages.filter(({ position }) => position > (seen.messages.at(-1)?.position ?? -1)).length;
  const news = [
    whereabouts(now) !== whereabouts(seen) && whereabouts(now),
    now.email !== seen.email && `The customer left the address ${now.email}.`,
    arrived > 0 && `It has ${plural(arrived, 'new message')}.`,
  ].filter(Boolean);
  return news.join(' ') || 'This conversation has changed meanwhile.';
}

/** The address that they left for staff, and their account's. */
export function emailLinks({ email, user }: ConversationDetail): TemplateResult[] {
  return [...new Set([email, user?.email])].flatMap((address) => (address ? [mailLink(address)] : []));
}

export function mailLink(address: string): TemplateResult {
  return html`<a href="mailto:${encodeURIComponent(address).replace('%40', '@')}"><bdi>${address}</bdi></a>`;
}

export function statusBadges(conversation: ConversationSummary): TemplateResult {
  const { outcome, flags } = conversation;
  return html`${outcomeBadge(outcome)}${handoffBadge(conversation)}
    ${flags?.unknownOutcome ? badge('bad', 'Outcome unknown') : nothing}
    ${flags?.feedback ? ratingBadge(flags.feedback) : nothing}`;
}

/** The start of the last message, without the marks that Markdown would have turned into looks. */
export function lastWords({ last }: ConversationSummary): string {
  return !last || last.role === 'user' ? (last?.text ?? '') : unmarked(last.text);
}

export function unmarked(markdown: string): string {
  return markdown.replace(/\[([^\]]*)\]\([^)]*\)/g, '$1').replace(/\*\*|`|^#+ | \[\d+\]/gm, '');
}

export function ratingBadge(rating: 'up' | 'down'): TemplateResult {
  return rating === 'up' ? badge('good', 'Helpful', 'like') : badge('bad', 'Not helpful', 'dislike');
}
