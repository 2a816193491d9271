import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import type { WidgetEvents } from '../api.js';
import { followAddress } from '../loader/address.js';
import type { Shell } from '../loader/shell.js';
import { BackButton } from './back-button.js';
import { FULL_SCREEN, followViewport, wrapTab } from './floating.js';
import { FoyerChat } from './foyer-chat.js';
import { iconButton } from './icons.js';
import { containKeys } from './keys.js';
import { spoken } from './plain-text.js';
import { launcherStates } from './styles/launcher.js';

/** `<foyer-chat>`. Inline as it stands; given the loader's `shell`, it floats over the page, and opens and closes. */
export class FloatingChat extends FoyerChat {
  shell: Shell | undefined;
  #open: boolean | undefined;
  #drawn = false;
  /** The loader has drawn the panel's frame, so it has appeared already. */
  #framed = false;
  #back: BackButton | undefined;
  #shown = '';
  #opener: Element | null = null;
  #listening: AbortController | undefined;
  readonly #fullScreen = matchMedia(FULL_SCREEN);

  protected override get showing(): boolean {
    // Until a command says otherwise, the panel is as the last page left it.
    return !this.shell || (this.#open ?? this.visit?.tab.read().open ?? false);
  }

  /** Unless it opens for a purpose of the page's, it opens where staff wait to be read. */
  toggle(wanted?: boolean, toUnread = true): void {
    const visit = this.start();
    if (!this.shell || !visit) return;
    const was = this.showing;
    const open = wanted ?? !was;
    const hadFocus = this.matches(':focus-within');
    const [unread] = visit.unread;
    if (open && !was && toUnread && unread && unread.id !== visit.chat?.conversationId) this.view?.open(unread.id);
    this.#framed = open && (was ? this.#framed : !!this.shell.framed);
    this.#open = open;
    visit.tab.write({ open });
    this.requestUpdate();
    if (open !== was) this.emit(open ? 'open' : 'close');
    if (open) {
      if (!hadFocus) this.#opener = document.activeElement;
      void super.reveal(true);
    } else if (hadFocus) void this.updateComplete.then(() => this.#returnFocus());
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
      latest && conversations?.[0] === this.visit?.unread[0]
        ? { id: latest.id, author: latest.author ?? this.view.name, text: spoken(latest.parts, this.view) }
        : undefined;
    const shown = [open, unread, label, news?.text].join();
    if (shown !== this.#shown)
      shell.show({ open, unread, label, news, sheets: [launcherStates.styleSheet ?? []].flat() });
    this.#back?.cover(open && this.#fullScreen.matches);
    this.#shown = shown;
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
    this.#back = new BackButton(() => this.toggle(false), signal);
    followViewport(panel, signal);
    this.#fullScreen.addEventListener('change', redraw, { signal });
    // Another tab has read the replies.
    window.addEventListener('storage', redraw, { signal });
  }

  #key(event: KeyboardEvent): void {
    if (event.defaultPrevented || event.isComposing) return;
    if (event.key === 'Escape') this.#close();
    else if (event.key === 'Tab' && this.#fullScreen.matches) wrapTab(event, event.currentTarget as HTMLElement);
  }

  protected override window(): TemplateResult {
    if (!this.shell) return super.window();
    const { t, name } = this.view;
    const open = this.showing;
    const tab = this.visit?.tab;
    const expanded = !!tab?.read().expanded;
    const resize = (): void => {
      tab?.write({ expanded: !expanded });
      this.requestUpdate();
    };
    const size = expanded ? 'collapse' : 'expand';
    const controls = [iconButton(size, t(size), resize), iconButton('close', t('close'), () => this.#close())];
    const classes = [
      this.look.side,
      expanded && 'expanded',
      (this.#open === undefined || this.#framed) && 'restored',
      this.shell.options.launcher === 'none' && 'alone',
      !open && 'closed',
    ];
    this.#drawn ||= open || !!this.shell.intent;
    return html`<div class="panel floating ${classes.filter(Boolean).join(' ')}" part="panel" role="dialog" tabindex="-1"
      aria-label=${name} aria-modal=${open && this.#fullScreen.matches} ?inert=${!open} @keydown=${this.#key}>
      ${this.#drawn ? this.panel(controls) : nothing}
    </div>`;
  }
}
