import { html, nothing, type TemplateResult } from 'lit';
import type { ActionsPart, ActivityPart, ErrorPart, Source } from '../../shared/messages.js';
import { safeUrl } from '../markdown/safe-url.js';
import { type IconName, icon } from './icons.js';
import { explain } from './language.js';
import type { View } from './view.js';

const ACTIVITY_ICONS: Record<ActivityPart['status'], IconName> = {
  running: 'spinner',
  done: 'check',
  refused: 'close',
  failed: 'alert',
  unknown: 'alert',
  stopped: 'close',
};

export function activity({ title, status, progress }: ActivityPart, { t, reword }: View): TemplateResult {
  const running = status === 'running';
  const fraction = running ? progress?.fraction : undefined;
  const detail = running ? progress?.message : undefined;
  return html`<div class="activity ${status}" part="activity">
    ${icon(ACTIVITY_ICONS[status])}
    <span><bdi>${reword(title)}</bdi><span class=${running || status === 'done' ? 'spoken' : ''}> · ${t(status)}</span>
      ${detail ? html`<span> · <bdi>${detail}</bdi></span>` : nothing}</span>
    ${Number.isFinite(fraction) ? html`<progress aria-label=${title} value=${fraction}></progress>` : nothing}
  </div>`;
}

export function actions(part: ActionsPart, messageId: string, view: View): TemplateResult {
  const press = (index: number): unknown => view.attempt((chat) => chat.act(messageId, part.id, index, view.context()));
  return html`<div class="chips">
    ${part.actions.map(
      ({ label }, index) =>
        html`<button class="chip" part="action" dir="auto" @click=${() => press(index)}>${view.reword(label)}</button>`,
    )}
  </div>`;
}

export function failure(
  { code, subject, reason }: ErrorPart,
  retry: (() => unknown) | undefined,
  view: View,
): TemplateResult {
  const isWarning = code === 'outcome_unknown' || code === 'sign_in_required' || code === 'not_allowed';
  return html`<div class="note ${isWarning ? 'warning' : 'danger'}" part="error">
    ${icon('alert')}
    <p>${subject ? html`<b><bdi>${view.reword(subject)}</bdi></b>` : nothing}${reason ? html`<bdi>${view.reword(reason)}</bdi>` : explain(view.t, code)}</p>
    ${retry ? html`<button class="button small" @click=${retry}>${view.t('retry')}</button>` : nothing}
  </div>`;
}

export function sources(all: Source[], { t }: View): TemplateResult {
  return html`<details class="sources" part="sources">
    <summary>${icon('file')}${t('sources')}<span class="count">${all.length}</span>${icon('chevron')}</summary>
    <ol class="box">
      ${all.map(
        ({ number, title, url, excerpt }) => html`<li>
          <span class="count">${number}</span>
          <div dir="auto"><b>${link(url, title)}</b><p>${excerpt}</p></div>
        </li>`,
      )}
    </ol>
  </details>`;
}

/** Plain text where the address is missing or unsafe. */
export function link(address: string | undefined, label: unknown): unknown {
  const url = safeUrl(address ?? '');
  return url ? html`<a href=${url.href} target="_blank" rel="noopener noreferrer">${label}${icon('link')}</a>` : label;
}

/** An empty, failed or closed view. */
export function blank(name: IconName, title: string, detail: unknown): TemplateResult {
  return html`<div class="blank"><span class="tile">${icon(name)}</span><h3>${title}</h3>${detail}</div>`;
}

/** Goes beside anything that is under way. It shows only while the panel is offline. */
export function waits({ t }: View): TemplateResult {
  return html`<small class="waits" role="status">${icon('clock')}${t('waiting')}</small>`;
}

export function skeleton(view: View): TemplateResult {
  return html`<div class="skeleton" role="img" aria-label=${view.t('loading')}><i></i><i></i><i></i><i></i></div>${waits(view)}`;
}
