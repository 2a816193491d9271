import type { StoredTenant } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { messageOf } from '../../../shared/errors.js';
import { Duty } from '../inbox/duty.js';
import { liveInbox } from '../inbox/live-inbox.js';
import { icon } from '../ui/icons.js';
import { button, notice } from '../ui/pieces.js';
import { Resource } from '../ui/resource.js';
import { blank, loaded } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { View } from '../ui/view.js';
import { accountRow, type Counts, countBadge, MOST_COUNTED, sectionLinks } from './navigation.js';
import { askForTenant } from './new-tenant.js';
import { labelOf, pageFor } from './pages.js';
import { preference, remember } from './preferences.js';
import { href } from './route.js';
import type { Workspace } from './tenant-view.js';

/** The sidebar and the page. Fires `account-changed`, `session-ended` and `signed-out`. */
export class Shell extends View {
  static override properties = { workspace: { attribute: false } };
  declare workspace: Workspace;
  #place = '';
  readonly #redraw = (): void => this.requestUpdate();

  readonly #tenants = new Resource(this, {
    key: () => this.#reach,
    keep: true,
    read: async () => {
      const { tenants } = this.workspace.admin;
      return this.#reach ? Promise.all(this.#reach.map((id) => tenants.get(id))) : tenants.list();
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

  /** Nothing for the admin, who has every tenant. */
  get #reach(): string[] | undefined {
    const { principal } = this.workspace;
    if (principal.scope === 'staff') return Object.keys(principal.roles);
    return principal.scope === 'tenant' ? [principal.tenant] : undefined;
  }

  get #current(): StoredTenant | undefined {
    return this.#tenants.value?.find(({ id }) => id === this.workspace.route.tenant);
  }

  constructor() {
    super();
    // A change of roles cuts the socket, which comes back with a snapshot.
    liveInbox.listen(this, ({ type }) => type === 'snapshot' && this.emit('account-changed'));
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
    const label = labelOf(section);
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

  #closeMenu(): void {
    this.querySelector<HTMLElement>('.sidebar:popover-open')?.hidePopover();
  }

  #notice(): unknown {
    const { principal } = this.workspace;
    const texts = [principal.scope === 'admin' && principal.notice, this.#status.value?.problem];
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
          html`<bdi>${tenant}</bdi> does not exist, or you are not on its team.`,
          home,
        )}`
      : title;
  }

  protected override render(): TemplateResult {
    const { workspace } = this;
    const { principal, route } = workspace;
    const counts: Counts = { ...this.#chores.value, ...this.#duty.counts };
    const followed = ({ target }: Event): unknown =>
      target instanceof Element && target.closest('a') && this.#closeMenu();
    return html`<div class="shell">
      <header>
        <button class="button skip" @click=${() => this.querySelector('main')?.focus()}>Skip to the page</button>
        <div class="top-bar">
          <button class="button quiet" popovertarget="sidebar">${icon('menu')}Menu${countBadge(counts.all)}</button>
          <b class="clip grow">${this.#current?.id}</b><span class="logo"></span>
        </div>
        <div id="sidebar" class="sidebar" popover @click=${followed}>
          <div class="brand"><span class="logo"></span>Foyer</div>
          <console-switcher .tenants=${this.#tenants.value ?? []} .route=${route} .principal=${principal}
            @new-tenant=${this.#create} @tenants-wanted=${this.#tenants.reload}></console-switcher>
          <nav class="nav" aria-label="Sections">${this.#current ? sectionLinks(workspace, counts) : nothing}</nav>
          ${accountRow(workspace, () => this.#signOut())}
        </div>
      </header>
      <main tabindex="-1" @focusin=${this.#closeMenu} @tenant-changed=${this.#recount}>${this.#notice()}${loaded(this.#tenants, (tenants) => this.#page(tenants), 'page')}</main>
    </div>`;
  }
}
