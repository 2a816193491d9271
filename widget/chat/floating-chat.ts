import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import type { WidgetEvents } from '../api.js';
import { followAddress } from '../loader/address.js';
import type { Shell } from '../loader/shell.js';
import { BackButton } from './back-button.js';
import { type Desk, joined } from './desk.js';
import { FULL_SCREEN, followViewport, wrapTab } from './floating.js';
import { FoyerChat } from './foyer-chat.js';
import { iconButton } from './icons.js';
import { containKeys } from './keys.js';
import { spoken } from './plain-text.js';
import { launcherStates } from './styles/launcher.js';
import { unreadConversations } from './unread.js';

/** `<foyer-chat>`. Inline as it stands; given the loader's `shell`, it floats over the page, and opens and closes. */
export class FloatingChat extends FoyerChat {
  shell: Shell | undefined;
  #open: boolean | undefined;
  #drawn = false;
  /** The facade has stood for the panel, so it has appeared already. */
  #framed = false;
  #takingOver = false;
  #back: BackButton | undefined;
  #shown = '';
  #opener: Element | null = null;
  #listening: AbortController | undefined;
  readonly #fullScreen = matchMedia(FULL_SCREEN);

  protected override get showing(): boolean {
    // Until a command says otherwise, the panel is as the last page left it.
    return !this.shell || (this.#open ?? this.visit?.tab.read().open ?? false);
  }

  /** A phone's panel has the whole screen, unless it has stepped aside. */
  get #covers(): boolean {
    return this.showing && this.#fullScreen.matches && !this.visit?.tab.read().aside;
  }

  /** Unless it opens for a purpose of the page's, it opens where staff wait to be read. */
  toggle(wanted?: boolean, toUnread = true): void {
    const visit = this.start();
    if (!this.shell || !visit) return;
    const was = this.showing;
    const open = wanted ?? !was;
    const hadFocus = this.matches(':focus-within');
    const [unread] = unreadConversations(visit);
    if (open && !was && toUnread && unread && unread.id !== visit.chat?.conversationId) this.view?.open(unread.id);
    this.#framed = open && (was ? this.#framed : !!this.shell.framed);
    this.#open = open;
    visit.tab.write({ open, aside: false });
    this.requestUpdate();
    if (open !== was) this.emit(open ? 'open' : 'close');
    if (open) {
      if (!hadFocus) this.#opener = (this.shell.framed && this.shell.facade?.opener) || document.activeElement;
      void super.reveal(!this.shell.framed);
    } else if (hadFocus) void this.updateComplete.then(() => this.#returnFocus());
  }

  protected override makeRoom(): void {
    // This puts the keyboard away.
    if (this.#covers) this.renderRoot.querySelector<HTMLElement>('.floating')?.focus();
    this.#stand({ aside: this.#fullScreen.matches });
  }

  #stand(fields: { aside?: boolean; expanded?: boolean }): void {
    if (this.shell) this.visit?.tab.write(fields);
    this.requestUpdate();
  }

  #close(): void {
    this.toggle(false);
    this.#back?.leave();
  }

  #returnFocus(): void {
    if (this.shell?.options.launcher !== 'none') this.shell?.focus();
    else if (this.#opener instanceof HTMLElement) this.#opener.focus();
  }

  protected override async reveal(focus: boolean): Promise<void> {
    if (this.shell) this.toggle(true, focus);
    else await super.reveal(focus);
  }

  protected override emit<Name extends keyof WidgetEvents>(name: Name, detail?: WidgetEvents[Name]): void {
    super.emit(name, detail);
    if (name !== 'ready') this.shell?.emit(name, detail);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#listening?.abort();
    this.#listening = undefined;
  }

  protected override updated(changed: PropertyValues): void {
    super.updated(changed);
    const { shell, showing: open, unread } = this;
    if (!this.#listening && this.isConnected) this.#listen();
    if (!shell) return;
    const label = this.view.t(open ? 'close' : unread ? 'openUnread' : 'open', { count: unread });
    const { latest, conversations } = this.visit?.pigeonhole.unread ?? {};
    const news =
      latest && this.visit && conversations?.[0] === unreadConversations(this.visit)[0]
        ? { id: latest.id, author: latest.author ?? this.view.name, text: spoken(latest.parts, this.view) }
        : undefined;
    const shown = [open, unread, label, news?.text].join();
    const isDue = shell.framed ? this.hasWords : shell.facade?.box.value;
    if (isDue && this.visit && !this.#takingOver) void this.#takeOver(shell, this.visit.desk);
    if (shown !== this.#shown) {
      const badge = unread ? Object.assign(document.createElement('b'), { part: 'badge', textContent: unread }) : '';
      shell.show({ open, badge, label, news, sheets: [launcherStates.styleSheet ?? []].flat() });
    }
    this.#back?.cover(this.#covers);
    this.#shown = shown;
  }

  /** Goes on from the facade, with its text and its caret. The focus moves before that goes, which keeps a phone's keyboard up. */
  async #takeOver(shell: Shell, desk: Desk): Promise<void> {
    const box = shell.facade?.box;
    // Null where the facade is shown, and the customer has gone back to the page.
    const focused = (box?.getRootNode() as ShadowRoot | undefined)?.activeElement;
    const fromEnd = box && focused === box ? box.value.length - box.selectionEnd : undefined;
    if (box?.value) {
      desk.draft = joined(desk.draft, box.value);
      box.value = '';
    }
    this.#takingOver = true;
    await super.reveal(!!shell.framed && this.showing && focused !== null, fromEnd);
    this.#takingOver = shell.framed = false;
    this.#shown = '';
    this.requestUpdate();
  }

  #listen(): void {
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    const redraw = (): void => this.requestUpdate();
    containKeys(this, signal);
    followAddress(redraw, signal);
    const panel = this.renderRoot.querySelector<HTMLElement>('.floating');
    if (!panel) return;
    // The panel lies over the page's own dialogs, whose focus traps would otherwise make it impossible to type in.
    this.addEventListener('focusin', (event) => event.stopPropagation(), { signal });
    this.#back = new BackButton(() => this.toggle(false), this.visit?.tab, signal);
    const wantsRoom = ({ target }: Event): unknown =>
      (target as Element).matches('textarea, input, [role=menuitem]') && this.#stand({ aside: false });
    panel.addEventListener('focusin', wantsRoom, { signal });
    followViewport(panel, signal);
    this.#fullScreen.addEventListener('change', redraw, { signal });
    // Another tab has read the replies.
    window.addEventListener('storage', redraw, { signal });
  }

  #key(event: KeyboardEvent): void {
    if (event.defaultPrevented || event.isComposing) return;
    if (event.key === 'Escape') this.#close();
    else if (event.key === 'Tab' && this.#covers) wrapTab(event, event.currentTarget as HTMLElement);
  }

  protected override window(): TemplateResult {
    if (!this.shell) return super.window();
    const { t, name } = this.view;
    const open = this.showing;
    const { expanded, aside } = this.visit?.tab.read() ?? {};
    const resize = (): void => this.#stand(aside ? { aside: false } : { expanded: !expanded });
    const size = expanded && !aside ? 'collapse' : 'expand';
    const controls = [iconButton(size, t(size), resize), iconButton('close', t('close'), () => this.#close())];
    const classes = [
      this.look.side,
      expanded && 'expanded',
      aside && 'aside',
      (this.#open === undefined || this.#framed) && 'restored',
      this.shell.options.launcher === 'none' && 'alone',
      !open && 'closed',
    ];
    this.#drawn ||= open || !!this.shell.intent;
    return html`<div class="panel floating ${classes.filter(Boolean).join(' ')}" part="panel" role="dialog" tabindex="-1"
      aria-label=${name} aria-modal=${this.#covers} ?inert=${!open} @keydown=${this.#key}>
      ${this.#drawn ? this.panel(controls) : nothing}
    </div>`;
  }
}
