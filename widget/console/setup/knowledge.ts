import type { DocumentSummary, Passage } from 'foyer-chat/admin';
import { html, type TemplateResult } from 'lit';
import { setQuery } from '../shell/route.js';
import { TenantView } from '../shell/tenant-view.js';
import { afterPause } from '../ui/delay.js';
import { ask } from '../ui/dialog.js';
import { searchBox, select } from '../ui/fields.js';
import { ago, count, plural } from '../ui/format.js';
import { Paged } from '../ui/paging.js';
import { badge, button, card, iconButton, table } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { blank, loaded } from '../ui/states.js';
import { askForDocument } from './add-document.js';
import { SeenDocuments } from './seen-documents.js';
import { Sources } from './sources.js';

interface Shelf {
  namespace: string;
  /** The agents that read it. */
  readers: string[];
}

export class KnowledgeTab extends TenantView {
  #question = '';

  /** A namespace that an agent reads is listed even with no documents of the tenant's own. */
  readonly #shelves = new Resource<Shelf[]>(this, {
    read: async () => {
      const [own, sources, { config }] = await Promise.all([
        this.tenant.knowledge.namespaces(),
        this.tenant.knowledge.sources.list(),
        this.workspace.admin.tenants.get(this.tenant.id),
      ]);
      const reading = Object.entries(config.agents).flatMap(([agent, { rag }]) => {
        const { namespace, enabled } = { ...config.defaults.rag, ...rag };
        return namespace && enabled !== false ? [{ agent, namespace }] : [];
      });
      const names = new Set([...reading, ...own, ...sources].map(({ namespace }) => namespace));
      return [...names].map((namespace) => ({
        namespace,
        readers: reading.filter((one) => one.namespace === namespace).map(({ agent }) => agent),
      }));
    },
  });

  readonly #documents = new Paged<DocumentSummary>(this, {
    key: () => this.#shelf?.namespace,
    page: async (after) => {
      if (!this.#shelf) return { items: [] };
      const { documents, next } = await this.tenant.knowledge.list(this.#shelf.namespace, { after, limit: 50 });
      return { items: documents, next };
    },
  });

  readonly #passages = new Resource<Passage[]>(this, {
    key: () => [this.#shelf?.namespace, this.#question],
    read: async () =>
      this.#shelf && this.#question ? this.tenant.knowledge.search(this.#shelf.namespace, this.#question) : [],
  });

  readonly #sources = new Sources(this, {
    api: () => this.tenant.knowledge.sources,
    namespace: () => this.#shelf?.namespace ?? 'help',
    onDocuments: () => this.#reload(),
  });

  readonly #search = afterPause(300, (question: string) => {
    this.#question = question.trim();
    this.requestUpdate();
  });

  get #shelf(): Shelf | undefined {
    const shelves = this.#shelves.value ?? [];
    return shelves.find(({ namespace }) => namespace === this.query('namespace')) ?? shelves[0];
  }

  #reload(): Promise<unknown> {
    return Promise.all([this.#shelves.reload(), this.#documents.resource.reload(), this.#passages.reload()]);
  }

  async #add(): Promise<void> {
    const listed = this.#documents.resource.value?.items ?? [];
    const namespace = await askForDocument(this.tenant.knowledge, this.#shelf?.namespace ?? 'help', listed);
    if (namespace) setQuery({ namespace });
    await this.#reload();
  }

  async #delete(namespace: string, document: DocumentSummary): Promise<void> {
    const { knowledge } = this.tenant;
    const { id, title } = document;
    const seen = new SeenDocuments(knowledge, namespace, [document]);
    const advice = 'Nothing was deleted. Press Delete again to delete theirs.';
    await ask({
      title: 'Delete this document?',
      about: html`The assistant will no longer find “<bdi>${title}</bdi>”.`,
      confirm: 'Delete',
      danger: true,
      submit: () => seen.write(namespace, id, advice, (condition) => knowledge.delete(namespace, id, condition)),
    });
    await this.#reload();
  }

  #table(namespace: string, documents: DocumentSummary[]): TemplateResult {
    if (documents.length === 0)
      return blank('book', 'No documents here', 'The test search still finds shared and inherited ones.');
    const row = (document: DocumentSummary): TemplateResult => html`<tr>
      <td class="wide"><b class="clip"><bdi>${document.title}</bdi></b><small
        class="clip"><bdi>${document.url ?? document.id}</bdi></small></td>
      <td class="end">${count(document.chunks)}</td><td class="end muted">${ago(document.updatedAt)}</td>
      <td>${iconButton('trash', `Delete ${document.title}`, () => this.#delete(namespace, document))}</td></tr>`;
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
        title,
        text,
        score,
      }) => html`<li class="passage"><div class="row"><b class="grow clip"><bdi>${title}</bdi></b>${badge('info', `Score ${score.toFixed(2)}`)}</div>
        <p class="verbatim muted" dir="auto">${text}</p></li>`,
    )}</ol>`;
  }

  #content(shelves: Shelf[]): TemplateResult {
    const add = button('Add a document', () => this.#add(), { icon: 'plus' });
    if (!this.#shelf)
      return html`<div class="card">${blank(
        'book',
        'No knowledge yet',
        'Add help articles and policies, and agents answer from them, with citations.',
        add,
      )}</div>`;
    const { namespace, readers } = this.#shelf;
    const chooser = select(
      'Namespace',
      shelves.map((shelf) => [shelf.namespace, shelf.namespace]),
      namespace,
      (chosen) => setQuery({ namespace: chosen }),
    );
    const about =
      readers.length > 0
        ? `Read by ${readers.join(', ')}.`
        : html`No agent reads this. Name it in an agent’s <code>rag.namespace</code>.`;
    return html`<div class="columns library">
      ${card(
        'Documents',
        loaded(this.#documents.resource, ({ items }) => this.#table(namespace, items)),
        { about, controls: html`<div class="toolbar">${chooser}${add}</div>` },
      )}
      ${card(
        'Test search',
        html`<div class="body">${searchBox('Ask a question', '', this.#search)}</div>
          ${loaded(this.#passages, (passages) => this.#results(passages))}`,
      )}
    </div>`;
  }

  protected override render(): unknown {
    return html`<div class="stack">${this.#sources.render()}${loaded(this.#shelves, (shelves) => this.#content(shelves), 'card')}</div>`;
  }
}
