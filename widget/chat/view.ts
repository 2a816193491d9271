import { LitElement, type PropertyDeclarations } from 'lit';
import type { FilePart } from '../../shared/messages.js';
import type { PageContext } from '../../shared/requests.js';
import type { Chat } from '../client/chat.js';
import type { Desk } from './desk.js';
import type { Language } from './language.js';

/** What every piece of the panel draws with. It is replaced only when the person, the language or the options change. */
export interface View extends Language {
  /** The assistant's name. */
  name: string;
  results: Record<string, string>;
  imageAllowed(url: URL): boolean;
  context(): PageContext;
  chat(): Promise<Chat>;
  /**
   * Does something with the chat, and tells the customer if it fails. Resolves to whether it worked.
   * Offline, the panel says that it is waiting, unless the caller does.
   */
  attempt(act: (chat: Chat) => unknown, saysItWaits?: boolean): Promise<boolean>;
  /** Sends a message, and tells the customer if it is refused. */
  send(text: string, files?: FilePart[]): void;
  /** Puts a refused message back in the composer. */
  edit(messageId: string): void;
  /** Where unfinished typing is kept. There is none once this view's person has left. */
  desk(): Desk | undefined;
  /** Goes to a conversation, or to a new one. Each keeps its own draft. */
  open(conversationId?: string): void;
  /** Deletes a conversation and its draft. Resolves to whether it worked. */
  erase(conversationId: string): Promise<boolean>;
  /** Shows a sentence above the composer. */
  warn(text: string): void;
  /** Draws every message again. */
  redraw(): void;
}

/** A piece of the panel. It draws into the panel's one shadow root, so that styles, parts and labels reach it. */
export class Piece extends LitElement {
  static override properties: PropertyDeclarations = { view: {} };
  declare view: View;

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  /** Focuses an element once it has been drawn. */
  protected async focusOn(selector: string): Promise<void> {
    await this.updateComplete;
    this.querySelector<HTMLElement>(selector)?.focus({ preventScroll: true });
  }
}

/** A `submit` listener that keeps the page where it is. */
export function onSubmit(act: (data: FormData, form: HTMLFormElement) => unknown): (event: SubmitEvent) => void {
  return (event) => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    act(new FormData(form), form);
  };
}

/** `hosts` entries are `cdn.example.com`, `*.example.com`, or either with a port or a scheme. */
export function imageRule(server: string, hosts: string[]): (url: URL) => boolean {
  return (url) =>
    url.href.startsWith(`${server}/`) ||
    (/^https?:$/.test(url.protocol) &&
      hosts.some((entry) => {
        const host = entry.toLowerCase().replace(/^https?:\/\/|\/$/g, '');
        return [url.host, url.hostname].some((own) =>
          host.startsWith('*.') ? own.endsWith(host.slice(1)) : own === host,
        );
      }));
}
