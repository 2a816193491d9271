import type { DocumentSummary, NamespaceSummary, Passage, StoredTenant } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { setQuery } from '../../shell/route.js';
import { TenantView } from '../../shell/tenant-view.js';
import { Action } from '../../ui/action.js';
import { afterPause } from '../../ui/delay.js';
import { ask } from '../../ui/dialog.js';
import { field, searchBox } from '../../ui/fields.js';
import { ago, count, plural } from '../../ui/format.js';
import { icon } from '../../ui/icons.js';
import { Paged } from '../../ui/paging.js';
import { badge, button, card, iconButton, table } from '../../ui/pieces.js';
import { Resource } from '../../ui/resource.js';
import { blank, loaded } from '../../ui/states.js';
import { agentTitle, FIRST_COLLECTION, namespaceOf, readersOf } from './readers.js';
import { SeenDocuments } from './seen-documents.js';
import { Sources } from './sources.js';
import { unreadNotices } from './unread.js';
import { Uploads } from './uploads.js';

interface Library {
  stored: StoredTenant;
  /** One that an agent reads is listed even with no documents of the tenant's own. */
  collections: NamespaceSummary[];
}

/** Files, sources, documents and a search to try. A namespace is called a collection here. */
export class KnowledgePage extends TenantView {
  #question = '';
  readonly #fixing = new Action(this);

  readonly #library = new Resource<Library>(this, {
    read: async () => {
      const [own, sources, stored] = await Promise.all([
        this.tenant.knowledge.namespaces(),
        this.tenant.knowledge.sources.list(),
        this.workspace.admin.tenants.get(this.tenant.id),
      ]);
      const read = Object.keys(stored.config.agents).flatMap((agent) => namespaceOf(stored.config, agent) ?? []);
      const names = new Set([...read, ...[...own, ...sources].map(({ namespace }) => namespace)]);
      const collections = [...names].map(
        (namespace) => own.find((one) => one.namespace === namespace) ?? { namespace, documents: 0 },
      );
      return { stored, collections };
    },
  });

  readonly #documents = new Paged<DocumentSummary>(this, {
    key: () => this.#namespace,
    page: async (after) => {
      const { documents, next } = await this.tenant.knowledge.list(this.#namespace, { after, limit: 50 });
      return { items: documents, next };
    },
  });

  readonly #passages = new Resource<Passage[]>(this, {
    key: () => [this.#namespace, this.#question],
    read: async () => (this.#question ? this.tenant.knowledge.search(this.#namespace, this.#question) : []),
  });

  readonly #sources = new Sources(this, {
    api: () => this.tenant.knowledge.sources,
    namespace: () => this.#namespace,
    onDocuments: () => this.#reload(),
  });

  readonly #uploads = new Uploads(this, {
    api: () => this.tenant.knowledge,
    namespace: () => this.#namespace,
    onDocuments: () => this.#reload(),
  });

  readonly #search = afterPause(300, (question: string) => {
    this.#question = question.trim();
    this.requestUpdate();
  });

  get #namespace(): string {
    return this.query('namespace') || (this.#library.value?.collections[0]?.namespace ?? FIRST_COLLECTION);
  }

  #reload(): Promise<unknown> {
    return Promise.all([this.#library.reload(), this.#documents.resource.reload(), this.#passages.reload()]);
  }

  #linkTo(document: string): string {
    return this.link(['setup', 'document'], { namespace: this.#namespace, document });
  }

  async #newCollection(): Promise<void> {
    await ask({
      title: 'New collection',
      about: 'Each agent answers from one collection. Keep documents apart only if different agents should read them.',
      fields: () => field({ name: 'namespace', label: 'Name', placeholder: 'billing', required: true, maxLength: 128 }),
      confirm: 'Create',
      submit: async ({ namespace }) => setQuery({ namespace }),
    });
  }

  async #delete(namespace: string, document: DocumentSummary): Promise<void> {
    const { knowledge } = this.tenant;
    const { id, title } = document;
    const seen = new SeenDocuments(knowledge, namespace, [document]);
    const advice = 'Nothing was deleted. Press Delete again to delete theirs.';
    await ask({
      title: 'Delete this document?',
      about: html`The assistant will no longer find “<bdi>${title}</bdi>”.
        ${/^https?:/.test(document.source ?? '') ? 'If a source reads it, it comes back at the next sync.' : nothing}`,
      confirm: 'Delete',
      danger: true,
      submit: () => seen.write(namespace, id, advice, (condition) => knowledge.delete(namespace, id, condition)),
    });
    await this.#reload();
  }

  #table(namespace: string, documents: DocumentSummary[]): TemplateResult {
    if (documents.length === 0)
      return blank(
        'book',
        'No documents yet',
        'Add help articles and policies, and the assistant answers from them, with citations.',
      );
    const row = (document: DocumentSummary): TemplateResult => html`<tr>
      <td class="wide"><a class="cover clip" href=${this.#linkTo(document.id)}><bdi>${document.title}</bdi></a><small
        class="clip"><bdi>${document.url ?? document.id}</bdi></small></td>
      <td class="end">${count(document.chunks)}</td><td class="end muted">${ago(document.updatedAt)}</td>
      <td class="above">${iconButton('trash', `Delete ${document.title}`, () => this.#delete(namespace, document))}</td></tr>`;
    return html`${table(['Document', '>Passages', '>Updated', '(Actions)'], documents.map(row))}${this.#documents.more()}`;
  }

  #results(passages: Passage[]): TemplateResult {
    if (!this.#question)
      return blank(
        'search',
        'Ask as a customer would',
        'You get the passages that an agent would be given, the best first.',
      );
    if (passages.length === 0)
      return blank('search', 'Nothing found', 'An agent would have nothing to answer this from.');
    return html`<p class="unseen" role="status">${plural(passages.length, 'passage')}</p><ol>${passages.map(
      ({
        documentId,
        title,
        text,
        score,
      }) => html`<li class="passage"><div class="row"><a class="grow clip" href=${this.#linkTo(documentId)}><bdi>${title}</bdi></a>${badge('info', `Score ${score.toFixed(2)}`)}</div>
        <p class="verbatim muted" dir="auto">${text}</p></li>`,
    )}</ol>`;
  }

  #content({ stored, collections }: Library): TemplateResult {
    const namespace = this.#namespace;
    const names = [...new Set([...collections.map((one) => one.namespace), namespace])];
    const readers = readersOf(stored.config, namespace).map((agent) => agentTitle(stored.config, agent));
    const fixing = { admin: this.workspace.admin, action: this.#fixing, reload: this.#library.reload };
    const link = (name: string): TemplateResult =>
      html`<a class="pill" href=${this.link(['setup', 'knowledge'], { namespace: name })} aria-current=${name === namespace}><bdi>${name}</bdi></a>`;
    const write = html`<a class="button" href=${this.#linkTo('')}>${icon('plus')}Write a document</a>`;
    return html`${unreadNotices(stored, collections, fixing)}
      <div class="row wrap" role="group" aria-label="Collections">${names.map(link)}
        ${button('New collection', () => this.#newCollection(), { look: 'quiet small', icon: 'plus' })}</div>
      <div class="columns library">
        <div class="stack">
          ${card(
            'Documents',
            html`<div class="body">${this.#uploads.render()}</div>
              ${loaded(this.#documents.resource, ({ items }) => this.#table(namespace, items))}`,
            {
              about: readers.length > 0 ? `Read by ${readers.join(', ')}.` : 'No agent reads these yet.',
              controls: write,
            },
          )}
        </div>
        <div class="stack">${card(
          'Test search',
          html`<div class="body">${searchBox('Ask a question', '', this.#search)}</div>
            ${loaded(this.#passages, (passages) => this.#results(passages))}`,
        )}${this.#sources.render()}</div>
      </div>`;
  }

  protected override render(): unknown {
    return loaded(this.#library, (library) => this.#content(library), 'card');
  }
}
