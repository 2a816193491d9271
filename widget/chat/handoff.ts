import type { Handoff } from '../../shared/events.js';
import type { View } from './view.js';

/** Outside office hours an address from an earlier request is not enough, since staff have nothing to answer. */
export const hasLeftWord = ({ messageLeft, email, closed }: Handoff): unknown => messageLeft || (email && !closed);

export function handoffText(handoff: Handoff, { t }: View): string {
  const { status, operator, email, closed } = handoff;
  if (status === 'requested') return t('handoffRequested');
  if (status === 'active') return t('handoffActive', { name: operator ?? t('team') });
  if (hasLeftWord(handoff)) return email ? t('emailSaved', { email }) : t('messageLeft');
  return t(closed ? 'handoffClosed' : 'handoffMissed');
}
