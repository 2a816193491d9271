import type { Principal, StoredTenant } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { messageOf } from '../../../shared/errors.js';
import { Duty } from '../inbox/duty.js';
import { icon } from '../ui/icons.js';
import { button, iconButton, notice } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { blank, loaded } from '../ui/states.js';
import { initials } from '../ui/text.js';
import { toast } from '../ui/toast.js';
import { View } from '../ui/view.js';
import { askForTenant } from './new-tenant.js';
import { pageFor, SECTIONS } from './pages.js';
import { preference, remember } from './preferences.js';
import { href } from './route.js';
import { askName, staffName } from './staff-name.js';
import type { Workspace } from './tenant-view.js';
import { toggleTheme } from './theme.js';

const MOST_COUNTED = 100;

/** The sidebar and the page. Fires `session-ended` and `signed-out`. */
export class Shell extends View {
  static override properties = { workspace: { attribute: false }, principal: { attribute: false } };
  declare workspace: Workspace;
  declare principal: Principal;
  #place = '';
  readonly #redraw = (): void => this.requestUpdate();

  readonly #tenants = new Resource(this, {
    read: async () => {
      const { principal, workspace } = this;
      return principal.scope === 'tenant'
        ? [await workspace.admin.tenants.get(principal.tenant)]
        : workspace.admin.tenants.list();
    },
  });

  readonly #duty = new Duty(this);

  readonly #chores = new Resource(this, {
    key: () => this.#current?.id,
    read: async () => {
      if (!this.#current) return {};
      const { contracts, conversations } = this.workspace.admin.tenant(this.#current.id);
      const [pending, { outcomes }] = await Promise.all([
        contracts.list({ status: 'pending', limit: MOST_COUNTED }),
        conversations.unknownOutcomes({ followedUp: false, limit: MOST_COUNTED }),
      ]);
      return { review: pending.length, 'follow-ups': outcomes.length };
    },
    everyMs: 30_000,
  });

  readonly #status = new Resource(this, {
    key: () => this.#current?.id,
    read: async () => this.#current && this.workspace.admin.tenants.status(this.#current.id),
    everyMs: 30_000,
  });

  get #current(): StoredTenant | undefined {
    return this.#tenants.value?.find(({ id }) => id === this.workspace.route.tenant);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    addEventListener('staff-named', this.#redraw);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    removeEventListener('staff-named', this.#redraw);
  }

  protected override updated(): void {
    const { tenant, section, item } = this.workspace.route;
    const tenants = this.#tenants.value ?? [];
    const usual = tenants.find(({ id }) => id === preference('tenant')) ?? tenants[0];
    if (!tenant && usual) location.replace(href([usual.id, 'overview']));
    const label = SECTIONS.find(({ id }) => id === section)?.label;
    const { all } = this.#duty.counts;
    const waiting = all > 0 ? `(${all}) ` : '';
    document.title = waiting + [label, tenant, 'Foyer'].filter(Boolean).join(' · ');

    const place = href([tenant, section, item]);
    if (place === this.#place || !tenant) return;
    const main = this.querySelector('main');
    main?.scrollTo(0, 0);
    // The link that was followed may have gone with its page.
    if (this.#place && document.activeElement === document.body) main?.focus();
    // A link may name a tenant that was made after the list was read.
    if (this.#place && !this.#current) void this.#tenants.reload();
    this.#place = place;
    remember('tenant', tenant);
  }

  #recount(): void {
    void this.#chores.reload();
  }

  async #create(): Promise<void> {
    const id = await askForTenant(this.workspace.admin, this.#tenants.value ?? []);
    if (!id) return;
    await this.#tenants.reload();
    location.assign(href([id, 'setup']));
  }

  async #signOut(): Promise<void> {
    const { admin } = this.workspace;
    // Signing out goes ahead whatever fails here: a conversation that is left behind is queued when its clock runs out.
    await this.#duty.requeueMine();
    await admin.session.signOut().then(
      () => this.emit('signed-out'),
      (error: unknown) => toast(`You are still signed in. ${messageOf(error)}`),
    );
  }

  #navigation(): TemplateResult {
    const { tenant, section } = this.workspace.route;
    const counts: Record<string, number | undefined> = { ...this.#chores.value, ...this.#duty.counts };
    const links = SECTIONS.map(({ id, label, icon: symbol }) => {
      const count = counts[id] ?? 0;
      return html`<a href=${href([tenant, id])} aria-current=${id === section ? 'page' : nothing}>${icon(symbol)}<span
        class="grow">${label}</span>
        ${
          count > 0
            ? html`<span class="count">${count < MOST_COUNTED ? count : '99+'}<span class="unseen"> waiting</span></span>`
            : nothing
        }</a>`;
    });
    return html`<nav class="nav" aria-label="Sections">${this.#current ? links : nothing}</nav>`;
  }

  #account(): TemplateResult {
    const name = staffName();
    return html`<div class="account row">
      <span class="emblem round plain" aria-hidden="true">${initials(name ?? '') || icon('person')}</span>
      <button class="grow bare" title="Change your name" @click=${askName}><b class="clip">${name ?? 'Add your name'}</b>
        <small class="clip">${this.principal.scope === 'admin' ? 'All tenants' : 'This tenant'}</small></button>
      ${iconButton('theme', 'Switch between light and dark', toggleTheme)}${iconButton('leave', 'Sign out', () => this.#signOut())}
    </div>`;
  }

  #notice(): unknown {
    const texts = [this.principal.scope === 'admin' && this.principal.notice, this.#status.value?.problem];
    return texts.map((text) =>
      text ? html`<div class="banner" role="status">${notice('warn', text)}</div>` : nothing,
    );
  }

  #page(tenants: StoredTenant[]): unknown {
    if (this.#current) return pageFor(this.workspace);
    const { tenant } = this.workspace.route;
    const title = html`<h1 class="unseen">Foyer console</h1>`;
    if (tenants.length === 0) {
      const create = button('Create a tenant', () => this.#create(), { look: 'primary', icon: 'plus' });
      return html`${title}${blank(
        'spark',
        'Welcome to Foyer',
        'Start with a tenant: one site or product, with its own assistant.',
        create,
      )}`;
    }
    const home = html`<a class="button" href="#/">Go to the overview</a>`;
    return tenant
      ? html`${title}${blank(
          'search',
          'No such tenant',
          html`<bdi>${tenant}</bdi> does not exist, or your key does not cover it.`,
          home,
        )}`
      : title;
  }

  protected override render(): TemplateResult {
    return html`<div class="shell">
      <header class="sidebar">
        <button class="button skip" @click=${() => this.querySelector('main')?.focus()}>Skip to the page</button>
        <div class="brand"><span class="logo"></span>Foyer</div>
        <console-switcher .tenants=${this.#tenants.value ?? []} .route=${this.workspace.route}
          ?fixed=${this.principal.scope === 'tenant'}
          @new-tenant=${this.#create} @tenants-wanted=${this.#tenants.reload}></console-switcher>
        ${this.#navigation()}${this.#account()}
      </header>
      <main tabindex="-1" @tenant-changed=${this.#recount}>${this.#notice()}${loaded(this.#tenants, (tenants) => this.#page(tenants), 'page')}</main>
    </div>`;
  }
}
