import type { Principal } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { customerName, lastWords, portrait } from '../conversations/customer.js';
import { ago, plural } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { badge } from '../ui/pieces.js';
import { isMe, ownerOf } from './me.js';
import { isDue, type Row } from './queue.js';
import { whoIsTyping } from './typing.js';

function badgesOf({ entry, approval }: Row, principal: Principal): unknown[] {
  if (approval) return [badge('special', 'Approval', 'stamp')];
  const { handoff, unanswered, noteCount } = entry;
  const owner = ownerOf(entry);
  const name = html`<bdi>${isMe(owner, principal) ? 'you' : owner?.name}</bdi>`;
  const isActive = handoff?.status === 'active';
  return [
    owner && (isActive ? badge('good', html`With ${name}`, 'person') : badge('info', html`For ${name}`, 'person')),
    isActive && unanswered && badge('warn', 'Unanswered'),
    handoff?.closed && badge('plain', 'After hours', 'clock'),
    handoff?.status === 'missed' &&
      (unanswered || handoff.email) &&
      badge('warn', unanswered ? 'Left a message' : 'Left an address', 'mail'),
    noteCount > 0 && html`<small class="row noted">${icon('lock')}${plural(noteCount, 'note')}</small>`,
  ].filter(Boolean);
}

export function queueRow(
  row: Row,
  view: { principal: Principal; isOpen: boolean; namesTenant: boolean },
): TemplateResult {
  const { entry, approval, address, at } = row;
  const { principal } = view;
  const typing = !approval && whoIsTyping(entry, principal);
  const words = approval?.title ?? (entry.last?.role === 'assistant' ? entry.title : lastWords(entry));
  return html`<li><a href=${address} aria-current=${view.isOpen} class=${approval || isDue(entry, principal) ? 'due' : ''}>
    ${portrait(entry)}
    <span class="grow">
      <span class="row"><b class="grow clip"><bdi>${customerName(entry)}</bdi></b><small>${ago(at)}</small></span>
      <span class="clip muted ${typing ? 'typing' : ''}"><bdi>${typing || words || 'Asked for a person'}</bdi></span>
      <span class="row wrap marks">${view.namesTenant ? html`<span class="chip">${entry.tenant}</span>` : nothing}${badgesOf(row, principal)}</span>
    </span>
  </a></li>`;
}
