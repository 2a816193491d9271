import { html, nothing, type PropertyValues, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { FoyerError } from '../../shared/errors.js';
import type { Appearance } from '../../shared/session.js';
import type { FoyerChatElement, WidgetOptions } from '../api.js';
import type { Chat } from '../client/chat.js';
import { openingHere } from '../loader/address.js';
import type { Strings } from '../locales/en.js';
import { ChatElement } from './chat-element.js';
import { handoffText } from './handoff.js';
import { createLanguage, explain, loadStrings, validLocale } from './language.js';
import type { News } from './news.js';
import { pageContext } from './page-context.js';
import type { Frame, Panel } from './panel.js';
import { spoken } from './plain-text.js';
import { styles } from './styles/styles.js';
import { doesSums } from './styles/theme.js';
import { OPTIONS, optionsIn, tagOptions } from './tag-options.js';
import { imageRule, type View } from './view.js';
import type { Visit } from './visit.js';

/** A translation that takes longer than this follows the English. */
const WORDS_PATIENCE_MS = 1000;
const WARNING_MS = 10_000;
/** The end of a reply is its costliest moment to draw, so its words for screen readers are laid out a little later. */
const ANNOUNCE_AFTER_MS = 100;

/**
 * The chat, inline. docs/guides/embedding.md has its events, and appearance.md its attributes, parts and CSS properties.
 */
export class FoyerChat extends ChatElement implements FoyerChatElement {
  static override styles = styles;
  static override properties = OPTIONS;
  name: WidgetOptions['name'];
  avatar: WidgetOptions['avatar'];
  greeting: WidgetOptions['greeting'];
  starters: WidgetOptions['starters'];
  accent: WidgetOptions['accent'];
  side: WidgetOptions['side'];
  colorScheme: WidgetOptions['colorScheme'];
  locale: WidgetOptions['locale'];
  strings: WidgetOptions['strings'];
  results: WidgetOptions['results'];
  /** The tenant's, as last heard. */
  appearance: Appearance | undefined;
  declare protected view: View;
  /** The options in force. */
  protected look: WidgetOptions = {};
  /** How many things that the customer asked for are still to be done. */
  #attempts = 0;
  #viewOf = '';
  #wanted = '';
  #loaded: { locale: string; strings?: Strings } | undefined;
  #warning = { text: '', person: 0 };
  #announcement = { text: '', person: 0 };
  #handoff = '';

  protected get showing(): boolean {
    return true;
  }

  /** The chat's language has come. Until then the panel is not shown, so that it neither changes its words nor turns round. */
  protected get hasWords(): boolean {
    return !!this.#loaded;
  }

  send(text: string): void {
    if (typeof text !== 'string' || !text.trim()) throw new TypeError('send takes the text of a message.');
    void this.#attempt((visit) => visit.send(text, { context: pageContext(this.#locale, this.data) }));
    void this.reveal(false);
  }

  prefill(text: string): void {
    if (typeof text !== 'string') throw new TypeError('prefill takes a text.');
    const visit = this.start();
    if (visit) visit.desk.draft = text;
    void this.reveal(false);
  }

  newConversation(): void {
    void this.#attempt((visit) => visit.open());
    void this.reveal(false);
  }

  override focus(): void {
    void this.reveal(true);
  }

  /** Brings the conversation to the front. `fromEnd` is as for the panel's `show`. */
  protected async reveal(focus: boolean, fromEnd?: number): Promise<void> {
    this.requestUpdate();
    await this.updateComplete;
    await this.renderRoot.querySelector<Panel>('foyer-panel')?.show('chat', focus, fromEnd);
  }

  protected announce({ parts }: News, { handoff }: Chat): void {
    if (!this.view) return;
    const state = handoff ? handoffText(handoff, this.view) : '';
    const change = state === this.#handoff ? '' : state;
    const { person } = this;
    this.#handoff = state;
    if (parts.length === 0 && !change) return;
    setTimeout(() => {
      const text = `${spoken(parts, this.view)} ${change}`.trim();
      if (text) this.#announcement = { text, person };
      this.requestUpdate();
    }, ANNOUNCE_AFTER_MS);
  }

  /** A piece that was drawn for one person may finish its work after they have left, and must not reach the next. */
  #visitOf(person: number): Visit {
    const { visit } = this;
    visit?.presence.check();
    if (visit && person === this.person) return visit;
    throw new FoyerError('closed', 'This chat was closed.');
  }

  async #attempt(act: (visit: Visit) => unknown, person?: number, isAside = false): Promise<boolean> {
    const visit = this.start();
    const actor = person ?? this.person;
    try {
      if (!visit) throw new Error('<foyer-chat> is not on a page, or has no server and tenant.');
      // A rating that an earlier page left is sent unasked, and must not take a warning away.
      if (!isAside) this.#warn('');
      await act(this.#visitOf(actor));
      return true;
    } catch (error) {
      const { code = 'internal', message } = error as FoyerError;
      if (code === 'closed') return false;
      if (this.view && actor === this.person) this.#warn(explain(this.view.t, code));
      this.emit('error', { code, message });
      return false;
    }
  }

  get #locale(): string {
    const pageLanguage = this.closest('[lang]')?.getAttribute('lang') || document.documentElement.lang;
    return validLocale(
      this.locale || tagOptions(this.tenant).locale || this.appearance?.locale || pageLanguage || navigator.language,
    );
  }

  #warn(text: string): void {
    const warning = { text, person: this.person };
    this.#warning = warning;
    this.requestUpdate();
    if (text) setTimeout(() => this.#warning === warning && this.#warn(''), WARNING_MS);
  }

  protected override willUpdate(changed: PropertyValues): void {
    super.willUpdate(changed);
    this.appearance = this.visit?.chat?.session?.appearance ?? this.appearance;
    const { appearance, person } = this;
    const given = { ...tagOptions(this.tenant), ...optionsIn(this) };
    const { strings, results } = given;
    this.look = { ...appearance, ...optionsIn(openingHere(appearance)), ...given };
    const locale = this.#locale;
    if (locale !== this.#wanted) void this.#load(locale);
    const name = this.look.name;
    const hosts = appearance?.imageHosts ?? [];
    const server = this.visit?.server ?? '';
    // A new view redraws every message, so a reconnection that changes nothing must not make one.
    const viewOf = JSON.stringify([
      locale,
      this.#loaded?.locale,
      name,
      strings,
      appearance?.strings,
      results,
      hosts,
      server,
      person,
    ]);
    if (viewOf === this.#viewOf) return;
    this.#viewOf = viewOf;
    const language = createLanguage(locale, this.#loaded?.strings, [appearance?.strings, strings]);
    this.view = {
      ...language,
      name: name ? language.reword(name) : language.t('name'),
      results: results ?? {},
      imageAllowed: imageRule(server, hosts),
      context: () => pageContext(locale, this.data),
      chat: async () => this.#visitOf(person).connect(),
      attempt: async (act, saysItWaits) => {
        if (!saysItWaits) this.#attempts++;
        const worked = await this.#attempt(async (visit) => act(await visit.connect()), person, saysItWaits);
        if (!saysItWaits) this.#attempts--;
        this.requestUpdate();
        return worked;
      },
      send: (text, files) =>
        void this.#attempt((visit) => visit.send(text, { files, context: this.view.context() }), person),
      edit: (id) => void this.#attempt((visit) => visit.edit(id), person).then(() => this.reveal(true)),
      open: (id) => void this.#attempt((visit) => visit.open(id), person),
      erase: (id) => this.view.attempt(() => this.#visitOf(person).erase(id)),
      desk: () => (person === this.person ? this.visit?.desk : undefined),
      warn: (text) => person === this.person && this.#warn(text),
      redraw: () => {
        this.#viewOf = '';
        this.requestUpdate();
      },
    };
  }

  async #load(locale: string): Promise<void> {
    this.#wanted = locale;
    const loading = loadStrings(locale);
    setTimeout(() => {
      this.#loaded ??= { locale: '' };
      this.requestUpdate();
    }, WORDS_PATIENCE_MS);
    // English is not awaited, which would draw the panel twice.
    const strings = loading && (await loading);
    if (locale !== this.#wanted) return;
    this.#loaded = { locale, strings };
    this.requestUpdate();
  }

  protected override firstUpdated(): void {
    this.emit('ready');
  }

  protected override updated(_: PropertyValues): void {
    const accent = this.look.accent ?? '';
    const root = this.renderRoot.querySelector<HTMLElement>('.root');
    root?.style.setProperty('--tenant-accent', CSS.supports('color', accent) ? accent : '#3d4fdb');
    if (root && !doesSums()) import('./extras.js').then((extras) => extras.chooseOnAccent(root), console.error);
  }

  protected panel(controls: unknown = nothing): unknown {
    const { visit, appearance, person } = this;
    const { avatar, greeting, starters } = this.look;
    const frame: Frame = {
      avatar,
      greeting,
      isNewcomer: !!appearance && !!visit?.isNewcomer,
      unread: this.unread,
      waiting: this.#attempts > 0,
      starters: Array.isArray(starters) ? starters : [],
      draft: visit?.desk.draft ?? '',
      warning: this.#warning.person === person ? this.#warning.text : '',
      controls,
      saveDraft: (draft) => {
        if (visit && person === this.person) {
          visit.desk.draft = draft;
          visit.chat?.typing(!!draft);
        }
        this.requestUpdate();
      },
      reconnect: () => visit?.reconnect(),
    };
    return keyed(person, html`<foyer-panel .view=${this.view} .chat=${visit?.chat} .frame=${frame}></foyer-panel>`);
  }

  protected window(): TemplateResult {
    return html`<section class="panel" part="panel" aria-label=${this.view.name}>${this.panel()}</section>`;
  }

  protected override render(): TemplateResult {
    const { lang, dir } = this.view;
    const scheme = this.look.colorScheme ?? 'auto';
    const announcement = this.#announcement;
    const said = announcement.person === this.person ? keyed(announcement, html`<p>${announcement.text}</p>`) : nothing;
    return html`<div class="root ${scheme} ${this.hasWords ? '' : 'wordless'}" lang=${lang} dir=${dir}>
      ${this.window()}
      <div class="unseen" aria-live="polite">${said}</div>
    </div>`;
  }
}
