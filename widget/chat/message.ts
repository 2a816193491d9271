import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { Message, Part } from '../../shared/messages.js';
import { result } from '../cards/result.js';
import { icon } from './icons.js';
import { markdownText } from './markdown-text.js';
import { actions, activity, failure, sources } from './parts.js';
import { Piece, type View } from './view.js';

/** One message. It draws again only when it is given another message object. */
export class MessageView extends Piece {
  static override properties = { message: {}, last: {}, offline: {} };
  declare message: Message;
  /** Follow-up buttons and retry are offered only where the conversation ends. */
  last = false;
  offline = false;

  protected override render(): TemplateResult {
    const { message, view } = this;
    const { role, status, parts, author = view.t('team') } = message;
    const who = role === 'user' ? view.t('you') : role === 'operator' ? author : view.name;
    return html`<div class="message ${role} ${status} ${this.last ? 'last' : ''}" part="message ${role}">
      ${role === 'operator' ? byline(who) : html`<span class="spoken">${who}:</span>`}
      ${repeat(
        [...parts.filter((part) => !closes(part)), ...parts.filter(closes)],
        ({ id }) => id,
        (part) => this.#part(part),
      )}
      ${this.#footer()}
    </div>`;
  }

  #part(part: Part): unknown {
    const { message, view, last } = this;
    switch (part.type) {
      case 'text':
        if (message.role === 'user') return html`<p class="bubble" part="bubble" dir="auto">${part.text}</p>`;
        return part.text ? markdownText(part.text, message.status !== 'working', view) : nothing;
      case 'card': {
        if (part.kind === 'page') return nothing;
        // Not left to :has(), which WebKit does not work out again when the next card is answered.
        const isJoined = isAnswered(part) && isAnswered(message.parts[message.parts.indexOf(part) + 1]);
        return html`<foyer-card class=${isJoined ? 'joined' : ''} .view=${view} .card=${part}></foyer-card>`;
      }
      case 'activity':
        // A rule's refusal names the call itself.
        if (message.parts.some(({ id }) => id === `${part.id}#rule`)) return nothing;
        // While a card waits, nothing is at work.
        return message.status === 'waiting' && part.status === 'running' ? nothing : activity(part, view);
      case 'result':
        return result(part, view);
      case 'actions':
        return last && message.status !== 'working' ? actions(part, message.id, view) : nothing;
      case 'sources':
        return part.sources.length > 0 ? sources(part.sources, view) : nothing;
      case 'file':
        // Until its element has come, it shows its name. A browser may remember an import that failed offline.
        view
          .chat()
          .then((chat) => chat.ready())
          .then(() => import('./files.js'))
          .catch(() => {});
        return html`<foyer-attachment title=${part.name} .view=${view} .file=${part}></foyer-attachment>`;
      case 'error': {
        const retry = (): unknown => view.attempt((chat) => chat.retry(message.id));
        return failure(part, part.retry && last ? retry : undefined, view);
      }
      default:
        return nothing;
    }
  }

  #footer(): unknown {
    const { message, view } = this;
    const { t, attempt } = view;
    const { id, role, status, parts } = message;
    if (status === 'sending') return this.offline ? html`<small class="state">${t('queued')}</small>` : nothing;
    if (status === 'stopped') return html`<small class="state">${t('stopped')}</small>`;
    if (status === 'unsent') {
      return html`<small class="state">
        ${icon('alert')}${t('unsent')}
        <button @click=${() => attempt((chat) => chat.resend(id))}>${t('retry')}</button>
        <button @click=${() => view.edit(id)}>${t('edit')}</button>
        <button @click=${() => attempt((chat) => chat.discard(id))}>${t('delete')}</button>
      </small>`;
    }
    if (status === 'working') return parts.some(showsWork) || hasText(parts.at(-1)) ? nothing : typing(view);
    const rateable =
      role === 'assistant' && status === 'done' && parts.some((part) => hasText(part) || part.type === 'result');
    return rateable
      ? html`<foyer-feedback .view=${view} .message=${message} .last=${this.last}></foyer-feedback>`
      : nothing;
  }
}

/** These end a reply, whenever they arrived. */
const closes = (part: Part): boolean => part.type === 'actions' || part.type === 'sources';
const isAnswered = (part?: Part): boolean => part?.type === 'card' && part.kind !== 'page' && part.status !== 'pending';
const showsWork = (part: Part): boolean => part.type === 'activity' && part.status === 'running';
const hasText = (part?: Part): boolean => part?.type === 'text' && part.text !== '';

function byline(name: string): TemplateResult {
  return html`<div class="author"><span aria-hidden="true">${[...name][0]}</span><bdi>${name}</bdi></div>`;
}

export function staffTyping(name: string, view: View): TemplateResult {
  return html`<div class="message operator">${byline(name)}<div class="prose">${typing(view, view.t('staffTyping', { name }))}</div></div>`;
}

export function typing({ t }: View, label = t('typing')): TemplateResult {
  return html`<div class="typing" part="typing" role="img" aria-label=${label}><i></i><i></i><i></i></div>`;
}
