import type { StoredDocument } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { TenantView } from '../../shell/tenant-view.js';
import { Action, failedWith, problemsOf } from '../../ui/action.js';
import { Conflict } from '../../ui/conflict.js';
import { Kept } from '../../ui/drafts.js';
import { field, submitted } from '../../ui/fields.js';
import { ago, plural } from '../../ui/format.js';
import { icon } from '../../ui/icons.js';
import { badge, button, card, notice } from '../../ui/pieces.js';
import { Resource } from '../../ui/resource.js';
import { failure, loaded } from '../../ui/states.js';
import { revealed } from '../../ui/text.js';
import { toast } from '../../ui/toast.js';

type Fields = Record<'title' | 'url' | 'text', string>;

interface Writing extends Fields {
  id: string;
  /** Of the document that the edit began from. */
  updatedAt: string;
}

interface Opened {
  /** Absent for a new one. */
  stored?: StoredDocument;
  /** A source would put its own text back. */
  isSynced: boolean;
}

const writings = new Kept<Writing>('document');

/** One document to read or edit, or a new one. The address names it, as `namespace` and `document`. */
export class DocumentPage extends TenantView {
  readonly #saving = new Action(this);

  readonly #opened = new Resource<Opened>(this, {
    key: () => this.#key,
    read: async () => {
      const { knowledge } = this.tenant;
      const id = this.query('document');
      if (!id) return { isSynced: false };
      // An edit of a document that a colleague has deleted can still be saved.
      const gone = (error: unknown): Promise<undefined> =>
        failedWith(error, 'not_found') && writings.has(this.#key) ? Promise.resolve(undefined) : Promise.reject(error);
      const [stored, sources] = await Promise.all([
        knowledge.get(this.query('namespace'), id).catch(gone),
        knowledge.sources.list(),
      ]);
      return { stored, isSynced: sources.some(({ url }) => url === stored?.source?.replace(/#.*/, '')) };
    },
  });

  get #key(): string {
    return JSON.stringify([this.tenant.id, this.query('namespace'), this.query('document')]);
  }

  get #list(): string {
    return this.link(['setup', 'knowledge'], { namespace: this.query('namespace') });
  }

  #discard(): void {
    writings.delete(this.#key);
    this.#saving.clear();
  }

  async #save({ id, title, url, text, updatedAt }: Writing, stored: StoredDocument | undefined): Promise<void> {
    const key = this.#key;
    const document = { id, text, title: title.trim(), url: url.trim() || undefined, source: stored?.source };
    try {
      await this.tenant.knowledge.put(this.query('namespace'), document, { ifUpdatedAt: updatedAt });
    } catch (error) {
      if (!failedWith(error, 'conflict')) throw error;
      await this.#opened.reload();
      const theirs = this.#opened.value?.stored;
      writings.set(key, { id, title, url, text, ...writings.get(key), updatedAt: theirs?.updatedAt ?? 'never' });
      const changes = theirs ? [{ path: ['text'], before: stored?.text, after: theirs.text }] : [];
      const news = `Someone ${theirs ? 'changed' : 'deleted'} this document while you were editing.`;
      throw new Conflict(news, 'Yours was not saved. Save again to put yours in its place.', changes);
    }
    writings.delete(key);
    toast('Saved. The assistant answers from it now');
    location.assign(this.#list);
  }

  #form(stored: StoredDocument | undefined): TemplateResult {
    const {
      id = `written-${Date.now().toString(36)}`,
      title = '',
      url = '',
      text = '',
      updatedAt = 'never',
    } = stored ?? {};
    const isChanged = writings.has(this.#key);
    const writing = writings.get(this.#key) ?? { id, title, url, text, updatedAt };
    const problems = problemsOf(this.#saving.error);
    const control = (key: keyof Fields, label: string, more: object): TemplateResult => {
      const input = (value: string): void => {
        writings.set(this.#key, { ...(writings.get(this.#key) ?? writing), [key]: value });
        this.requestUpdate();
      };
      return field({ name: `document.${key}`, label, value: writing[key], input, problems, ...more });
    };
    return html`<form class="card" @submit=${submitted(() => this.#saving.run(() => this.#save(writing, stored)))}>
      <div class="body stack">
        ${stored?.form === 'rebuilt' ? notice('info', 'This text was put together from its passages, so its spacing may differ from the original’s.') : nothing}
        <div class="pair">${control('title', 'Title', { required: true, hint: 'Customers see it under an answer.' })}
          ${control('url', 'Link', { placeholder: 'https://…', hint: 'Optional. Where a customer can read it.' })}</div>
        ${control('text', 'Text', { rows: 18, required: true, hint: 'Start a line with # to make it a heading. One topic under each heading gives the best answers.' })}
        ${failure(this.#saving.error, ['document.title', 'document.url', 'document.text'])}
      </div>
      <footer><span class="grow">${isChanged ? badge('warn', 'Unsaved changes') : stored ? html`<small>${summary(stored)}</small>` : nothing}</span>
        ${button('Discard', () => this.#discard(), { look: 'quiet', disabled: !isChanged })}
        ${button('Save', 'submit', { look: 'primary', busy: this.#saving.busy, disabled: !isChanged })}</footer></form>`;
  }

  #content({ stored, isSynced }: Opened): TemplateResult {
    if (!stored || (!isSynced && stored.form !== 'opening')) return this.#form(stored);
    const page =
      stored.url && /^https?:/i.test(stored.url)
        ? html`<a class="button small" href=${stored.url} target="_blank" rel="noreferrer">Open the page</a>`
        : nothing;
    return card(
      html`<bdi>${stored.title}</bdi>`,
      html`<div class="body stack">
        ${isSynced ? notice('info', 'This is what Foyer read on your site. To change it, change the page: the next sync brings it in.') : nothing}
        ${stored.form === 'opening' ? notice('info', 'This is only its opening. To change so long a document, upload it again.') : nothing}
        <p class="document-text" dir="auto">${revealed(stored.text)}</p></div>`,
      { about: summary(stored), controls: page },
    );
  }

  protected override render(): TemplateResult {
    return html`<div><a class="button quiet small" href=${this.#list}>${icon('back')}All documents</a></div>
      ${loaded(this.#opened, (opened) => this.#content(opened), 'card')}`;
  }
}

function summary({ chunks, updatedAt }: StoredDocument): TemplateResult {
  return html`${plural(chunks, 'passage')}, updated ${ago(updatedAt)}`;
}
