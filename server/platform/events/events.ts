import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import { EVENT_TYPES, type FoyerEvent, type FoyerEvents, type TenantEvents } from '../../../shared/admin/events.js';
import { FoyerError } from '../../../shared/errors.js';

/** Keeps events durably. It may be handed the same event again, and throws if it could not keep them. */
export type EventSink = (events: FoyerEvent[]) => Promise<void>;

/** Takes events to the host program's listeners, on the process where they happen, and to the sinks that store them. */
export class Events {
  readonly #log: Logger;
  readonly #listeners = new Set<{ type: string; listener(event: FoyerEvent): unknown }>();
  readonly #sinks: EventSink[] = [];

  constructor(log: Logger) {
    this.#log = log;
  }

  /** For the host program: its listener runs later, on a copy. */
  on<Type extends keyof FoyerEvents>(type: Type, listener: (event: FoyerEvents[Type]) => unknown): () => void {
    if (!EVENT_TYPES.includes(type))
      throw new FoyerError(
        'invalid_request',
        `There is no event "${type}". The events are: ${EVENT_TYPES.join(', ')}.`,
      );
    return this.watch(type, (event) => Promise.resolve(structuredClone(event)).then(listener));
  }

  /** For Foyer's own listeners, which neither change an event nor keep it. */
  watch<Type extends keyof FoyerEvents>(type: Type, listener: (event: FoyerEvents[Type]) => unknown): () => void {
    const entry = { type, listener };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  addSink(sink: EventSink): void {
    this.#sinks.push(sink);
  }

  tell(event: FoyerEvent): void {
    for (const { type, listener } of this.#listeners) {
      if (type !== event.type) continue;
      new Promise((resolve) => resolve(listener(event))).catch((error: unknown) =>
        this.#log.error({ err: error, tenant: event.tenant, event: type }, 'An event listener failed'),
      );
    }
  }

  async keep(events: FoyerEvent[]): Promise<void> {
    await Promise.all(this.#sinks.map((sink) => sink(events)));
  }

  /** For an event that no conversation's write carries. */
  async raise<Type extends keyof TenantEvents>(tenant: string, type: Type, content: TenantEvents[Type]): Promise<void> {
    // The signature ties the type to its content.
    const event = { id: randomUUID(), type, tenant, at: new Date().toISOString(), ...content } as unknown as FoyerEvent;
    this.tell(event);
    await this.keep([event]).catch((error: unknown) =>
      this.#log.error({ err: error, tenant, event: type }, 'An event could not be stored'),
    );
  }
}
