import { Chat } from './chat.js';
import type { ChatOptions } from './chat-state.js';
import { headlessRunner } from './headless-page.js';

/** Opens a chat, or rejects with the reason that the first attempt failed. After that it reconnects by itself. */
export async function connect(options: ChatOptions): Promise<Chat> {
  const chat = new Chat(options);
  chat.runner = Promise.resolve(headlessRunner(chat));
  const listeners: (() => void)[] = [];
  try {
    await new Promise<void>((resolve, reject) => {
      listeners.push(
        chat.on('error', reject),
        chat.on('change', () => chat.connection === 'offline' && chat.error && reject(chat.error)),
      );
      chat.ready().then(resolve, reject);
    });
    return chat;
  } catch (error) {
    chat.close();
    throw error;
  } finally {
    for (const remove of listeners) remove();
  }
}
