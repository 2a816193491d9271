import { createAdmin, type Principal } from 'foyer-chat/admin';
import { html, type TemplateResult } from 'lit';
import { messageOf } from '../../../shared/errors.js';
import { failedWith } from '../ui/action.js';
import { loadFailure, skeleton } from '../ui/states.js';
import { View } from '../ui/view.js';
import { currentRoute } from './route.js';
import { Drafts } from './tenant-view.js';

type Session =
  | { state: 'unknown' }
  | { state: 'failed'; error: unknown }
  | { state: 'out'; reason?: string }
  | { state: 'in'; principal: Principal };

/** Holds the session, and shows the sign-in page or the shell. */
export class App extends View {
  static override properties = { session: { state: true }, route: { state: true } };
  session: Session = { state: 'unknown' };
  route = currentRoute();
  readonly #url = new URL('..', location.href).href.replace(/\/$/, '');
  readonly #admin = createAdmin({ url: this.#url });
  #drafts = new Drafts();

  override connectedCallback(): void {
    super.connectedCallback();
    addEventListener('hashchange', () => {
      if (location.hash.startsWith('#link=')) void this.#start();
      else this.route = currentRoute();
    });
    addEventListener('beforeunload', (event) => this.#drafts.empty || event.preventDefault());
    void this.#start();
  }

  async #start(): Promise<void> {
    const link = new URLSearchParams(location.hash.slice(1)).get('link');
    if (link !== null) history.replaceState(null, '', location.pathname);
    this.route = currentRoute();
    let reason: string | undefined;
    if (link) {
      await this.#admin.session.signIn({ link }).catch((error: unknown) => {
        reason = failedWith(error, 'invalid_token')
          ? 'That sign-in link has been used, or has expired.'
          : messageOf(error);
      });
    }
    this.session = await this.#admin.session.get().then(
      (principal): Session => ({ state: 'in', principal }),
      (error: unknown): Session =>
        failedWith(error, 'invalid_token') ? { state: 'out', reason } : { state: 'failed', error },
    );
  }

  #enter({ detail: principal }: CustomEvent<Principal>): void {
    this.session = { state: 'in', principal };
  }

  #end(): void {
    const kept = this.#drafts.empty ? '' : ' What you were writing is kept.';
    this.session = { state: 'out', reason: `Your session has ended.${kept}` };
  }

  #leave(): void {
    this.#drafts = new Drafts();
    this.session = { state: 'out' };
  }

  #screen(): TemplateResult {
    const { session } = this;
    if (session.state === 'in') {
      const workspace = {
        admin: this.#admin,
        principal: session.principal,
        url: this.#url,
        drafts: this.#drafts,
        route: this.route,
      };
      return html`<console-shell .workspace=${workspace} .principal=${session.principal} @session-ended=${this.#end}
        @signed-out=${this.#leave}></console-shell>`;
    }
    if (session.state === 'out') {
      return html`<console-sign-in .admin=${this.#admin} .reason=${session.reason} @signed-in=${this.#enter}></console-sign-in>`;
    }
    return html`<main class="gate"><h1 class="unseen">Foyer console</h1>
      <div class="card">${
        session.state === 'failed' ? loadFailure(session.error, () => this.#start()) : skeleton()
      }</div></main>`;
  }

  protected override render(): TemplateResult {
    return html`${this.#screen()}<div class="toasts" role="status"></div>`;
  }
}
