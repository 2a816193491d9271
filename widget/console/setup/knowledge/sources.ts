import type { KnowledgeSource, SourcesApi, SyncResult } from 'foyer-chat/admin';
import { html, nothing, type ReactiveControllerHost, type TemplateResult } from 'lit';
import { FoyerError } from '../../../../shared/errors.js';
import { addressesMeant } from '../../../../shared/site-address.js';
import { Action } from '../../ui/action.js';
import { ask } from '../../ui/dialog.js';
import { field } from '../../ui/fields.js';
import { ago, count, duration, plural } from '../../ui/format.js';
import { badge, button, card, iconButton, notice } from '../../ui/pieces.js';
import { Resource } from '../../ui/resource.js';
import { failure, loaded } from '../../ui/states.js';

const HOUR = 3_600_000;
const COUNTS = ['added', 'changed', 'unchanged', 'removed', 'kept', 'failed'] as const;

interface SourcesOptions {
  api(): SourcesApi;
  /** The one that a new source is offered. */
  namespace(): string;
  /** A sync or a deletion may have changed the documents. */
  onDocuments(): unknown;
}

/** The knowledge page's card of sites that sync, each with its last result. */
export class Sources {
  readonly #options: SourcesOptions;
  readonly #list: Resource<KnowledgeSource[]>;
  readonly #syncing: Action;

  constructor(host: ReactiveControllerHost, options: SourcesOptions) {
    this.#options = options;
    this.#syncing = new Action(host);
    this.#list = new Resource(host, { read: () => this.#read(), everyMs: 2000 });
  }

  render(): TemplateResult {
    const rows = (sources: KnowledgeSource[]): unknown =>
      sources.length > 0 ? html`<ul>${sources.map((source) => this.#row(source))}</ul>` : nothing;
    return html`${failure(this.#syncing.error)}${card('Sources', loaded(this.#list, rows), {
      about: 'Sites that are read on a schedule.',
      controls: button('Add a source', () => this.#edit(), { icon: 'plus' }),
    })}`;
  }

  async #read(): Promise<KnowledgeSource[]> {
    const stamp = (sources: KnowledgeSource[]): string =>
      sources.map(({ id, lastSync }) => id + lastSync?.finishedAt).join();
    const sources = await this.#options.api().list();
    if (this.#list.value && stamp(this.#list.value) !== stamp(sources)) this.#options.onDocuments();
    return sources;
  }

  #row(source: KnowledgeSource): TemplateResult {
    const { id, url, namespace, everyHours, state, nextSyncAt, lastSync } = source;
    const next = duration(Math.max(1000, Date.parse(nextSyncAt) - Date.now()));
    return html`<li class="source">
      <div class="row">
        <div class="name"><b class="clip"><bdi>${id}</bdi></b><small class="clip muted"><bdi>${url}</bdi></small></div>
        ${stateBadge(source)}
        ${button('Sync now', () => this.#sync(id), { look: 'small', icon: 'refresh', disabled: state === 'syncing', name: `Sync now: ${id}` })}
        ${iconButton('sliders', `Edit source ${id}`, () => this.#edit(source))}
        ${iconButton('trash', `Delete source ${id}`, () => this.#delete(source))}
      </div>
      ${state === 'syncing' ? syncProgress(source) : nothing}
      <p class="muted">${lastSync ? outcome(lastSync) : nothing} Read into “<bdi>${namespace}</bdi>” every
        ${duration(everyHours * HOUR)}${state === 'idle' ? `, next in ${next}` : ''}.</p>
      ${lastSync?.error ? notice('warn', html`<bdi>${lastSync.error}</bdi> No document was removed.`) : nothing}
      ${lastSync?.problems.length ? syncProblems(lastSync) : nothing}
      ${source.earlierSyncs ? earlier(source.earlierSyncs) : nothing}
    </li>`;
  }

  async #sync(id: string): Promise<void> {
    await this.#syncing.run(() => this.#options.api().sync(id, { wait: false }));
    await this.#list.reload();
  }

  async #edit(source?: KnowledgeSource): Promise<void> {
    const api = this.#options.api();
    await ask({
      title: source ? 'Edit this source' : 'Add a source',
      fields: (problems) => html`
        ${field({
          name: 'address',
          label: 'Address',
          value: source?.url,
          placeholder: 'acme.com/help/',
          hint: 'A page, a sitemap, or an address that ends in / for all the pages under it.',
          required: true,
          problems,
        })}
        ${source ? nothing : field({ name: 'id', label: 'Name', hint: 'Optional. It is named after its address.', maxLength: 128, problems })}
        <div class="pair">
          ${field({ name: 'namespace', label: 'Collection', value: source?.namespace ?? this.#options.namespace(), required: true, problems })}
          ${field({ name: 'everyHours', label: 'Hours between syncs', value: String(source?.everyHours ?? 24), required: true, problems })}
        </div>`,
      confirm: source ? 'Save' : 'Add source',
      submit: async ({ id: name = source?.id, address = '', namespace, everyHours = '' }) => {
        const [{ href: url, host, pathname }] = addressesMeant(address);
        const id = name || (host + pathname).replace(/\/$/, '').slice(0, 128);
        const refuse = (path: string, message: string): never => {
          throw new FoyerError('invalid_request', message, { problems: [{ path, message }] });
        };
        if (!/^\s*\d+([.,]\d\d?|\.\d+)?\s*$/.test(everyHours))
          refuse('everyHours', 'Give a number, such as 24 or 0.5.');
        if (!source && (await api.list()).some((one) => one.id === id)) refuse('id', 'Another source has this name.');
        return api.put(id, { url, namespace, everyHours: Number(everyHours.replace(',', '.')) });
      },
    });
    await this.#list.reload();
  }

  async #delete({ id, url }: KnowledgeSource): Promise<void> {
    await ask({
      title: 'Delete this source?',
      about: html`The documents that came from <bdi>${url}</bdi> are deleted with it.`,
      confirm: 'Delete',
      danger: true,
      submit: () => this.#options.api().delete(id),
    });
    // A poll may have seen the source go while its documents were still there.
    await Promise.all([this.#list.reload(), this.#options.onDocuments()]);
  }
}

function stateBadge({ state, lastSync }: KnowledgeSource): TemplateResult {
  if (state === 'syncing') return badge('info', 'Syncing', 'refresh');
  if (state === 'waiting' || !lastSync) return badge('plain', 'Waiting', 'clock');
  if (lastSync.status === 'ok') return badge('good', 'Up to date', 'check');
  return lastSync.status === 'partial' ? badge('warn', 'Partly read', 'alert') : badge('bad', 'Failed', 'alert');
}

export function syncProgress({ progress }: KnowledgeSource): TemplateResult {
  const { done = 0, total = 0 } = progress ?? {};
  return html`<div class="stack tight">
    ${total > 0 ? html`<progress aria-label="Pages read" max=${total} value=${done}></progress>` : html`<progress aria-label="Pages read"></progress>`}
    <small>${total > 0 ? `${count(done)} of the ${plural(total, 'page')} found so far` : 'Looking for pages'}</small></div>`;
}

function earlier(syncs: Omit<SyncResult, 'problems'>[]): TemplateResult {
  return html`<details><summary>${plural(syncs.length, 'earlier sync')}</summary><ul>${syncs.map(
    (sync) => html`<li>${outcome(sync)} <span class="muted"><bdi>${sync.error}</bdi></span></li>`,
  )}</ul></details>`;
}

function outcome(result: Omit<SyncResult, 'problems'>): TemplateResult {
  const counts = COUNTS.filter((name) => result[name] > 0).map((name) => `${count(result[name])} ${name}`);
  return html`${result.error ? 'Tried' : 'Synced'} ${ago(result.finishedAt)}${counts.length > 0 ? `: ${counts.join(', ')}` : ''}.`;
}

export function syncProblems({ problems: listed, failed, kept }: SyncResult): TemplateResult {
  const title =
    failed + kept > listed.length ? `The first ${listed.length} problems` : plural(listed.length, 'problem');
  return html`<details><summary>${title}</summary><ul>${listed.map(
    ({ url, cause }) => html`<li><bdi>${url}</bdi><br><span class="muted"><bdi>${cause}</bdi></span></li>`,
  )}</ul></details>`;
}
