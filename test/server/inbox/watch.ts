import { EventEmitter, once } from 'node:events';
import { onTestFinished } from 'vitest';

/** Watches the inbox through an admin client or a server, and keeps it as a console would. */
export async function watching(source) {
  const heard = [];
  const entries = new Map();
  const news = new EventEmitter();
  const watch = source.watchInbox((event) => {
    heard.push(event);
    if (event.type === 'snapshot') entries.clear();
    for (const entry of event.entries ?? (event.entry ? [event.entry] : [])) entries.set(entry.id, entry);
    if (event.type === 'removed') entries.delete(event.conversationId);
    news.emit('event');
  });
  onTestFinished(watch.close);
  const until = async (read) => {
    while (!read()) await once(news, 'event');
    return read();
  };
  /** Takes the first event of this type that has not been taken. */
  const taken = new Set();
  const next = async (type) => {
    const event = await until(() => heard.find((one) => one.type === type && !taken.has(one)));
    return taken.add(event) && event;
  };
  await next('snapshot');
  return { ...watch, heard, entries, until, next };
}
