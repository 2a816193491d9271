import type { Chat } from '../client/chat.js';
import { lines, plainText, save } from './plain-text.js';
import type { View } from './view.js';

/** Saves the whole conversation, earlier pages included, as a text file. */
export async function downloadTranscript(chat: Chat, view: View): Promise<void> {
  while (chat.hasOlder) await chat.loadOlder();
  const entries = chat.messages.map(({ role, author, createdAt, parts }) => {
    const who = role === 'user' ? view.t('you') : role === 'operator' ? (author ?? view.t('team')) : view.name;
    const when = new Date(createdAt).toLocaleString(view.locale);
    return lines(`${who} (${when})`, ...parts.map((part) => plainText(part, view)));
  });
  const url = URL.createObjectURL(new Blob([`\ufeff${entries.join('\n\n')}\n`], { type: 'text/plain;charset=utf-8' }));
  save(url, `chat-${new Date().toISOString().slice(0, 10)}.txt`);
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
