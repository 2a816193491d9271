import type { Appearance } from '../../shared/session.js';
import type { LauncherOptions, PageTool, TokenSource } from '../api.js';
import type { Notice } from './tenure.js';

// What the loader and the chat know of each other. A browser may hold last month's loader and today's chat,
// so these shapes only ever grow.

/** A few words above the launcher. Once dismissed, a prompt with this `id` stays away. */
export interface Prompt {
  id: string;
  text: string;
  author?: string;
}

export interface LauncherState {
  open?: boolean;
  badge?: HTMLElement | '';
  label?: string;
  /** The latest unread words from staff. */
  news?: Prompt;
  /** The styles of these states. */
  sheets?: CSSStyleSheet[];
}

/** The panel's first screen, for the time between a first tap and the arrival of the chat's code. */
export interface Facade {
  /** Its message box. The chat goes on with what was typed there. */
  box: HTMLTextAreaElement;
  /** What had the focus when it opened. */
  opener?: Element | null;
  /** Resolves once it is on the screen. */
  painted?: Promise<void>;
  /** Whoever wrote in it has left. */
  clear(): void;
}

export interface Shell {
  server: string;
  /** Absent when the script tag names none: commands then go to the page's own `<foyer-chat>`. */
  tenant?: string;
  options: LauncherOptions;
  appearance?: Appearance;
  /** What `on` has been given, by event. Page tools are kept the same way. */
  listeners?: { tool?: Set<PageTool> };
  /** The customer has reached for the launcher, so the panel is drawn before it is asked for. */
  intent?: boolean;
  /** The facade is shown, until the chat takes it away and puts the panel there with no animation. */
  framed?: boolean;
  facade?: Facade;
  /** An attempt to fetch the chat has failed. The facade clears it when the customer tries again. */
  failed?: boolean;
  /** What another tab last said before the chat had loaded. */
  notice?: Notice;
  /** The last source that the loader asked for a token, what it gave, and when. */
  asked?: [source: TokenSource, token: string | Promise<string>, at: number];
  /** Puts an element on the page, and back again if the page removes it. */
  keep(element: HTMLElement): void;
  show(state: LauncherState): void;
  /** Moves the focus to the launcher. */
  focus(): void;
  emit(name: string, detail?: unknown): void;
}

export type Run = (command: string, ...args: unknown[]) => unknown;

/** What the greeter and the facade export. `load` fetches the chat without opening it. The result is called whenever the launcher is drawn. */
export type Greeter = (shell: Shell, run: Run, load: () => void) => (state: LauncherState) => void;

export interface ChatModule {
  /** Defines `<foyer-chat>`, with the server to use where an element names none. */
  define(server?: string): void;
  mount(shell: Shell): Run;
}
