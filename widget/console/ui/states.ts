import { html, nothing, type TemplateResult } from 'lit';
import { messageOf } from '../../../shared/errors.js';
import { failedWith, problemsOf } from './action.js';
import { Conflict, conflictNotice } from './conflict.js';
import { isAbout } from './fields.js';
import type { IconName } from './icons.js';
import { button, emblem, notice } from './pieces.js';
import type { Resource } from './resource.js';

export function blank(symbol: IconName, title: string, about: unknown, control: unknown = nothing): TemplateResult {
  return html`<div class="blank">${emblem('info', symbol)}<b>${title}</b><p>${about}</p>${control}</div>`;
}

export function skeleton(): TemplateResult {
  return html`<div class="skeleton" role="status"><span class="unseen">Loading</span><i></i><i></i><i></i><i></i><i></i><i></i></div>`;
}

/** `fields` names those of the form: a failure that they show in full is not said twice. */
export function failure(error: unknown, fields: string[] = []): unknown {
  const problems = problemsOf(error);
  if (problems.length > 0 && problems.every((one) => fields.some((name) => isAbout(one, name)))) return nothing;
  if (error instanceof Conflict) return conflictNotice(error);
  return error ? notice('bad', html`<span class="verbatim">${messageOf(error)}</span>`) : nothing;
}

export function loadFailure(error: unknown, retry: () => unknown): TemplateResult {
  const missing = failedWith(error, 'not_found') || failedWith(error, 'unknown_tenant');
  return html`<div class="blank" role="alert">
    ${missing ? emblem('plain', 'search') : emblem('bad', 'alert')}
    <b>${missing ? 'Not found' : 'This could not be loaded'}</b>
    <p>${messageOf(error)}</p>
    ${button('Try again', retry, { icon: 'refresh' })}
  </div>`;
}

/** The value drawn, or else the wait or the failure. A value that could not be refreshed stays, under a warning. */
export function loaded<Value>(resource: Resource<Value>, draw: (value: Value) => unknown, frame = ''): unknown {
  const { value, error, reload } = resource;
  if (value === undefined) return html`<div class=${frame}>${error ? loadFailure(error, reload) : skeleton()}</div>`;
  const retry = button('Try again', reload, { look: 'small' });
  const stale = error
    ? html`<div class="stale" role="status">${notice('warn', html`<b>Not up to date.</b> ${messageOf(error)}`, retry)}</div>`
    : nothing;
  return html`${stale}${draw(value)}`;
}
