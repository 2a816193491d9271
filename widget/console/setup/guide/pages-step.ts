import type { DocumentSummary, KnowledgeSource } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { plural } from '../../ui/format.js';
import { icon } from '../../ui/icons.js';
import { button, notice } from '../../ui/pieces.js';
import { syncProblems, syncProgress } from '../knowledge/sources.js';

interface Pages {
  source: KnowledgeSource | undefined;
  /** The first few. */
  documents: DocumentSummary[];
  total: number;
  again(): unknown;
  linkTo(document: string): string;
}

/** How the reading of the site is going, and what it has found. */
export function pagesRead({ source, documents, total, again, linkTo }: Pages): TemplateResult {
  const page = ({ id, title }: DocumentSummary): TemplateResult =>
    html`<li class="row">${icon('file')}<a class="clip" href=${linkTo(id)}><bdi>${title}</bdi></a></li>`;
  const rest = total - documents.length;
  return html`<div role="status">${source ? state(source, again) : nothing}</div>
    ${documents.length > 0 ? html`<ul class="pages-read">${documents.map(page)}${rest > 0 ? html`<li class="muted">and ${rest} more</li>` : nothing}</ul>` : nothing}`;
}

function state(source: KnowledgeSource, again: () => unknown): TemplateResult {
  const { lastSync, url } = source;
  if (source.state !== 'idle' || !lastSync)
    return html`<div class="stack tight"><b>Reading <bdi>${url}</bdi></b><div aria-live="off">${syncProgress(source)}</div>
      <small>You can go on, or close this page. The reading carries on.</small></div>`;
  if (lastSync.error)
    return notice(
      'warn',
      html`<b>Your pages could not be read.</b> <bdi>${lastSync.error}</bdi> You can add files here instead.`,
      button('Try again', again, { look: 'small' }),
    );
  const read = lastSync.added + lastSync.changed + lastSync.unchanged;
  return notice(
    lastSync.failed > 0 ? 'warn' : 'good',
    html`<div class="stack tight source-news"><p><b>Read ${plural(read, 'page')}.</b> Foyer comes back by itself, so answers follow your site.</p>
      ${lastSync.problems.length > 0 ? syncProblems(lastSync) : nothing}</div>`,
  );
}
