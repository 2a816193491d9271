import { html, nothing, type TemplateResult } from 'lit';
import { guard } from 'lit/directives/guard.js';
import type { ResultPart } from '../../shared/messages.js';
import type { Cell, ResultItem, ResultView } from '../../shared/results.js';
import { formatCell } from '../chat/formats.js';
import { link } from '../chat/parts.js';
import type { View } from '../chat/view.js';
import { safeUrl } from '../markdown/safe-url.js';
import { rows } from './card-bodies.js';

/** A tool's result, drawn by the site's own element for that tool if it has one. */
export function result(part: ResultPart, view: View): unknown {
  // Each change brings the whole message again, so sameness is by content.
  return guard([JSON.stringify(part), view], () => {
    const tag = Object.hasOwn(view.results, part.tool) ? view.results[part.tool] : undefined;
    if (tag && customElements.get(tag))
      return Object.assign(document.createElement(tag), { tool: part.tool, view: part.view });
    if (tag) void customElements.whenDefined(tag).then(view.redraw, console.error);
    return html`<div class="result box" part="result ${part.view.kind}">${body(part.view, view)}</div>`;
  });
}

function body(result: ResultView, view: View): unknown {
  const { t, reword } = view;
  if (result.kind === 'record') return html`<div class="item">${heading(result, view)}${fields(result, view)}</div>`;
  if (result.kind === 'link' || result.kind === 'image') {
    const host = safeUrl(result.url)?.host;
    const picture = result.kind === 'image' && image(result.url, result.title ?? '', view);
    if (picture)
      return html`${picture}${result.title ? html`<small class="rest" dir="auto">${result.title}</small>` : nothing}`;
    const subtitle = ('subtitle' in result && result.subtitle) || (result.title && host);
    return html`<div class="item">${heading({ title: result.title ?? host ?? result.url, subtitle, url: result.url, fields: [] }, view)}</div>`;
  }
  const title = result.title && reword(result.title);
  const count = result.kind === 'list' ? result.items.length : result.rows.length;
  const entries =
    result.kind === 'list'
      ? html`<ul>${result.items.map((item) => listItem(item, view))}</ul>`
      : table(result, title || t('table'), view);
  return html`${title ? html`<h3 class="caption"><bdi>${title}</bdi></h3>` : nothing}
    ${count > 0 ? entries : html`<small class="rest">${t('noResults')}</small>`}
    ${result.more ? html`<small class="rest">${t('more', { count: result.more })}</small>` : nothing}`;
}

function cell(one: Cell, view: View): unknown {
  const text = formatCell(one, view);
  if (one.format === 'link') return link(text, safeUrl(text)?.host || text);
  return one.format === 'badge' ? html`<span class="badge tinted">${view.reword(text)}</span>` : text;
}

function image(address: string | undefined, alt: string, view: View): TemplateResult | undefined {
  const url = safeUrl(address ?? '');
  if (!url || !view.imageAllowed(url)) return undefined;
  const hide = ({ target }: { target: HTMLElement }): void => {
    target.hidden = true;
  };
  return html`<img alt=${alt} loading="lazy" referrerpolicy="no-referrer" src=${url.href} @error=${hide} />`;
}

/** A titled item shows its first badge beside the title. */
const badgeOf = (item: ResultItem): Cell | undefined =>
  item.title ? item.fields.find(({ format }) => format === 'badge') : undefined;

function heading(item: ResultItem, view: View): unknown {
  const { subtitle, url } = item;
  const title = item.title || safeUrl(url ?? '')?.host;
  const picture = image(item.image, '', view);
  const badge = badgeOf(item);
  if (!title && !subtitle && !picture) return nothing;
  return html`<div class="heading">
    ${picture}
    <div>${title ? html`<b><bdi>${link(url, title)}</bdi></b>` : nothing}${subtitle ? html`<small><bdi>${subtitle}</bdi></small>` : nothing}</div>
    ${badge ? cell(badge, view) : nothing}
  </div>`;
}

function fields(item: ResultItem, view: View): unknown {
  const badge = badgeOf(item);
  const rest = item.fields.filter((field) => field !== badge);
  return rows(
    rest.map((field) => ({ label: field.label, value: cell(field, view) })),
    view,
  );
}

function listItem(item: ResultItem, view: View): TemplateResult {
  return html`<li class="item">${heading(item, view)}${fields(item, view)}</li>`;
}

function table({ columns, rows }: Extract<ResultView, { kind: 'table' }>, label: string, view: View): TemplateResult {
  const align = (column: number): string => (/money|number/.test(rows[0]?.[column]?.format ?? '') ? 'figure' : '');
  return html`<div class="table" role="group" tabindex="0" aria-label=${label}><table>
    <thead><tr>${columns.map((name, at) => html`<th scope="col" class=${align(at)}>${view.reword(name)}</th>`)}</tr></thead>
    <tbody>
      ${rows.map((row) => html`<tr>${row.map((one, at) => html`<td class=${align(at)}><bdi>${cell(one, view)}</bdi></td>`)}</tr>`)}
    </tbody>
  </table></div>`;
}
