import { createAdmin, type Principal, type SignInMethods } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { messageOf } from '../../../shared/errors.js';
import { failedWith } from '../ui/action.js';
import { forgetDrafts, hasUnstoredDrafts, openDrafts } from '../ui/drafts.js';
import { loadFailure, skeleton } from '../ui/states.js';
import { toast } from '../ui/toast.js';
import { View } from '../ui/view.js';
import { type Arrival, showAddress, takeArrival } from './entry/arrival.js';
import { currentRoute } from './route.js';
import { nameAfter } from './staff-name.js';

/** The inbox's socket tells of a change at once. This is for when it cannot connect. */
const CHECK_MS = 30_000;

/** Holds the session, and shows the shell or a way in. An ended session leaves the shell as it is, under a dialog. */
export class App extends View {
  readonly #url = new URL('..', location.href).href.replace(/\/$/, '');
  readonly #admin = createAdmin({ url: this.#url });
  #route = currentRoute();
  /** Absent until the server has answered. */
  #methods: SignInMethods | undefined;
  #failure: unknown;
  #principal: Principal | undefined;
  #hasEnded = false;
  #arrival: Arrival | undefined;
  /** Why the last way in did not work. */
  #reason: string | undefined;
  /** Counts changes of session, so that an answer about an earlier one is dropped. */
  #changes = 0;

  override connectedCallback(): void {
    super.connectedCallback();
    addEventListener('hashchange', () => void this.#arrive());
    addEventListener('beforeunload', (event) => hasUnstoredDrafts() && event.preventDefault());
    for (const name of ['account-changed', 'focus']) addEventListener(name, () => this.#recheck());
    setInterval(() => document.hidden || this.#recheck(), CHECK_MS);
    void this.#arrive();
  }

  async #arrive(): Promise<void> {
    const arrival = takeArrival();
    this.#route = currentRoute();
    this.#arrival = arrival;
    if (arrival || !this.#methods) {
      try {
        await this.#start(arrival);
      } catch (error) {
        this.#failure = error;
      }
    }
    this.requestUpdate();
  }

  async #start(arrival: Arrival | undefined): Promise<void> {
    const { session } = this.#admin;
    const refused = (error: unknown): string => messageOf(error);
    this.#reason = undefined;
    if (arrival?.kind === 'link') this.#reason = await session.signIn({ link: arrival.token }).then(() => '', refused);
    if (arrival?.kind === 'sso') {
      this.#reason = await session.finishSso({ flow: arrival.flow, query: arrival.query }).then(() => '', refused);
      if (this.#reason && arrival.invitation) {
        this.#arrival = { kind: 'invitation', token: arrival.invitation };
        showAddress(`#invitation=${arrival.invitation}`);
      }
    }
    [this.#methods] = await Promise.all([session.methods(), this.#check()]);
    if (this.#reason && this.#principal && arrival?.kind === 'sso') toast(this.#reason);
  }

  /** Follows a change of role, a removal, and a sign-in in another tab. A failure leaves things as they are. */
  #recheck(isDoubted = false): void {
    if (this.#principal) this.#check(isDoubted).catch(() => undefined);
  }

  /** A session that was doubted and is alive counts as new, so that what gave up on it starts again. */
  async #check(isDoubted = false): Promise<void> {
    const changes = this.#changes;
    const principal = await this.#admin.session.get().catch((error: unknown) => {
      if (!failedWith(error, 'invalid_token')) throw error;
    });
    if (changes !== this.#changes) return;
    if (!principal) this.#end();
    else if (isDoubted || this.#hasEnded || JSON.stringify(principal) !== JSON.stringify(this.#principal))
      this.#become(principal);
  }

  #become(principal: Principal | undefined): void {
    const [was, is] = [this.#principal, principal].map((one) => one && personOf(one));
    const isBack = this.#hasEnded && was === is;
    if (was && was !== is) {
      // Closes the last person's dialogs.
      dispatchEvent(new Event('session-ended'));
    }
    if (is) openDrafts(is);
    else forgetDrafts();
    nameAfter(principal);
    this.#principal = principal;
    this.#hasEnded = false;
    this.#changes++;
    this.requestUpdate();
    if (isBack) dispatchEvent(new Event('session-renewed'));
  }

  #end(): void {
    if (!this.#principal || this.#hasEnded) return;
    this.#hasEnded = true;
    this.requestUpdate();
  }

  #enter({ detail: principal }: CustomEvent<Principal>): void {
    if (this.#arrival?.kind === 'invitation' || this.#arrival?.kind === 'reset') showAddress('');
    this.#arrival = undefined;
    this.#reason = undefined;
    this.#route = currentRoute();
    if (this.#methods && principal.scope === 'staff') this.#methods.hasAccounts = true;
    this.#become(principal);
  }

  #leave(): void {
    this.#reason = undefined;
    showAddress('');
    this.#route = currentRoute();
    this.#become(undefined);
  }

  #doubt(event: Event): void {
    // An open dialog stays, under the one that asks to sign in.
    event.stopPropagation();
    this.#recheck(true);
  }

  protected override updated(): void {
    const dialog = this.querySelector<HTMLDialogElement>('dialog.again');
    if (dialog && !dialog.open) dialog.showModal();
  }

  #again(principal: Principal): TemplateResult {
    const email = principal.scope === 'staff' ? principal.email : '';
    return html`<dialog class="again" aria-labelledby="gate-title" closedby="none" @close=${() => this.requestUpdate()}
      @keydown=${(event: Event) => event.stopPropagation()}>
      <console-sign-in again .admin=${this.#admin} .methods=${this.#methods} .email=${email}
        reason="Your session has ended. What you were writing is kept."></console-sign-in></dialog>`;
  }

  #screen(): unknown {
    const [admin, methods, principal, arrival] = [this.#admin, this.#methods, this.#principal, this.#arrival];
    const gate = (content: unknown): TemplateResult => html`<main class="gate">${content}</main>`;
    if (!methods) {
      const wait = this.#failure ? loadFailure(this.#failure, () => this.#arrive()) : skeleton();
      return gate(html`<h1 class="unseen">Foyer console</h1><div class="card gate-card">${wait}</div>`);
    }
    if (arrival?.kind === 'invitation')
      return gate(html`<console-accept .admin=${admin} .methods=${methods} .token=${arrival.token} .reason=${this.#reason}
        .principal=${this.#hasEnded ? undefined : principal}></console-accept>`);
    if (arrival?.kind === 'reset')
      return keyed(arrival.token, gate(html`<console-reset .admin=${admin} .token=${arrival.token}></console-reset>`));
    if (!principal)
      return gate(
        html`<console-sign-in .admin=${admin} .methods=${methods} .reason=${this.#reason}></console-sign-in>`,
      );
    const workspace = { admin, principal, url: this.#url, route: this.#route };
    const shell = html`<console-shell .workspace=${workspace} @session-ended=${this.#doubt} @signed-out=${this.#leave}></console-shell>`;
    return html`${keyed(personOf(principal), shell)}${this.#hasEnded ? this.#again(principal) : nothing}`;
  }

  protected override render(): TemplateResult {
    return html`<div @signed-in=${this.#enter}>${this.#screen()}</div><div class="toasts" role="status"></div>`;
  }
}

/** Whose page and drafts these are. */
function personOf(principal: Principal): string {
  if (principal.scope === 'staff') return principal.id;
  return principal.scope === 'tenant' ? `key:${principal.tenant}` : 'admin';
}
