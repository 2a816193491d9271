import type { Server } from 'node:http';
import type { Management } from '../../shared/admin/api.js';
import type { FoyerEvents } from '../../shared/admin/events.js';
import type { InboxEvent, InboxWatch } from '../../shared/admin/inbox.js';
import type { Registrations } from './options.js';

/** A running Foyer: all that the admin API can do, and what only its own process can. */
export interface Foyer extends Management {
  /** Hears the events that happen on this process. Returns a function that stops listening. */
  on<Type extends keyof FoyerEvents>(type: Type, listener: (event: FoyerEvents[Type]) => unknown): () => void;
  /** Hears of every tenant's inbox as it changes, on whichever process. */
  watchInbox(listener: (event: InboxEvent) => unknown): InboxWatch;
  /** An address that signs one browser in to the console, once, within an hour. Needs `adminKey`. */
  consoleLink(): Promise<string>;
  /** Encrypts everything stored again under `secret`, after which `previousSecrets` are needed only for visitors' tokens. */
  reseal(): Promise<void>;
  /** Adds code after the start. A name that is already registered is replaced. */
  register(code: Registrations): void;
  /** Defaults: port 3000, on every interface. Port 0 takes a free one. */
  listen(options?: { port?: number; host?: string }): Promise<{ url: string; port: number }>;
  /** Serves Foyer from an existing server, under `path`. Every other request is left to that server. */
  attach(server: Server, options?: { path?: string }): void;
  /** Lets running turns finish, for up to `drainSeconds`, then stops everything that Foyer started. */
  close(): Promise<void>;
}
