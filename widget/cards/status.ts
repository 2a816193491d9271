import type { CardPart } from '../../shared/cards.js';
import type { Translate } from '../chat/language.js';

/** A page card is for the page, and is never drawn. */
export type DrawnCard = Exclude<CardPart, { kind: 'page' }>;

const ACCEPTED = {
  confirm: 'confirmed',
  form: 'submitted',
  install: 'installed',
  connect: 'connected',
  approval: 'approved',
} as const;

/** What a waiting card asks for, or how it ended. */
export function statusLabel(card: DrawnCard, t: Translate): string {
  const { kind, status } = card;
  if ('withdrawn' in card) return t('withdrawn');
  if (status === 'pending') return t(`${kind}Label`);
  return t(status === 'accepted' ? ACCEPTED[kind] : status);
}
