import { html, nothing, type TemplateResult } from 'lit';
import type {
  ApprovalCardContent,
  CardChange,
  ConfirmCardContent,
  ConnectCardContent,
  InstallCardContent,
} from '../../shared/cards.js';
import { formatMoment } from '../chat/formats.js';
import { icon } from '../chat/icons.js';
import type { View } from '../chat/view.js';

const JUST_NOW_MS = 15 * 60_000;

export function rows(all: { label: string; value: unknown }[], { reword }: View): unknown {
  if (all.length === 0) return nothing;
  return html`<dl class="rows">
    ${all.map(({ label, value }) => html`<div><dt><bdi>${reword(label)}</bdi></dt><dd><bdi>${value}</bdi></dd></div>`)}
  </dl>`;
}

export function warning(text: string | false | undefined): unknown {
  return text ? html`<div class="note warning">${icon('alert')}<p dir="auto">${text}</p></div>` : nothing;
}

function changesNote(changes: CardChange[], { t, reword }: View): TemplateResult {
  const line = ({ label, before, after }: CardChange): TemplateResult =>
    html`<li>${label ? html`<bdi>${reword(label)}</bdi>: ` : nothing}
      ${before ? html`<del><bdi>${before}</bdi></del>` : nothing} ${after ? html`<ins><bdi>${after}</bdi></ins>` : nothing}</li>`;
  return html`<div class="note warning">${icon('alert')}
    <div class="changes"><p>${t('changed')}</p><ul>${changes.map(line)}</ul></div></div>`;
}

function doneNote(at: string, { t, locale }: View): string {
  return Date.now() - Date.parse(at) < JUST_NOW_MS
    ? t('justDone')
    : t('alreadyDone', { time: formatMoment(at, locale) });
}

export function confirmBody(card: ConfirmCardContent, typed: (text: string) => void, view: View): TemplateResult {
  const { t } = view;
  const [before, after] = t('typePhrase').split('{phrase}');
  const input = ({ target }: { target: HTMLInputElement }): void => typed(target.value);
  return html`${rows(card.rows, view)}
    ${card.changes ? changesNote(card.changes, view) : nothing}
    ${warning(card.doneAt && doneNote(card.doneAt, view))}
    ${warning(card.mayHaveRun && t('mayHaveRun'))}
    ${
      card.phrase
        ? html`<label class="field"><span>${before}<code dir="auto">${card.phrase}</code>${after}</span>
            <input name="phrase" dir="auto" required autocomplete="off" autocapitalize="off" spellcheck="false" @input=${input} />
          </label>`
        : nothing
    }`;
}

export function approvalBody(card: ApprovalCardContent, view: View): TemplateResult {
  return html`${rows(card.rows, view)}
    <small class="fine">${icon('info')}<span><bdi>${card.reason && view.reword(card.reason)}</bdi> ${view.t('approvalHint')}</span></small>`;
}

export function installBody({ abilities, publisher, host }: InstallCardContent, { t, reword }: View): TemplateResult {
  const ability = ({ title, risk }: InstallCardContent['abilities'][number]): TemplateResult =>
    html`<li>${icon('check')}<bdi>${reword(title)}</bdi>
      <span class="badge ${risk === 'read' ? '' : 'warning'}">${t(risk === 'read' ? 'riskRead' : 'riskWrite')}</span></li>`;
  const rest = abilities.slice(5);
  return html`<ul class="points">${abilities.slice(0, 5).map(ability)}</ul>
    ${
      rest.length > 0
        ? html`<details class="sources"><summary>${t('more', { count: rest.length })}${icon('chevron')}</summary>
            <ul class="points">${rest.map(ability)}</ul></details>`
        : nothing
    }
    <small class="fine">${icon('info')}<span>${publisher ? `${t('runBy', { publisher })} · ` : ''}${t('sendsTo', { host })}</span></small>`;
}

export function connectBody({ method, provider, scopes }: ConnectCardContent, { t, reword }: View): TemplateResult {
  return html`${
    scopes.length > 0
      ? html`<p class="description">${t('scopes')}</p>
          <ul class="points">
            ${scopes.map(({ name, description }) => html`<li>${icon('check')}<bdi>${reword(description || name)}</bdi></li>`)}
          </ul>`
      : nothing
  }
    ${
      method === 'api_key'
        ? html`<label class="field"><span class="label">${t('apiKey', { provider })}</span>
              <input name="apiKey" type="password" required autocomplete="off" /></label>
            <small class="fine">${icon('lock')}${t('apiKeyHint')}</small>`
        : nothing
    }`;
}
