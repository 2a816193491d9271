import type { Chat } from '../client/chat.js';
import { afterPaint } from './after-paint.js';
import { formatMoment } from './formats.js';
import type { Piece } from './view.js';

/** Each kind of block, and replies that are cut off inside a mark. */
const SAMPLES = [
  ['done', 'a'],
  ['done', 'a **b** *c* [d](tel:0)\n\n- e\n- f'],
  ['done', '# a\n`b`\n```\nc'],
  ['done', 'a|b\n-|-\nc|d'],
  ['working', 'a **b** c [d](e'],
  ['working', 'a **b c'],
];

/**
 * The first date, font, pattern and template of each kind takes a browser many times longer than the second.
 * This meets them ahead of the first message, each in a task of its own. Nothing that it draws lasts until a frame.
 */
export async function rehearse(panel: Piece & { chat: Chat | undefined }): Promise<void> {
  const { view } = panel;
  // A conversation that is on its way goes first.
  const pause = async (): Promise<void> => {
    await afterPaint();
    await panel.chat?.ready().then(afterPaint, () => {});
  };
  for (const [status, text] of SAMPLES) {
    await pause();
    const messages = ['user', 'assistant'].map((id) => ({
      id,
      role: id,
      status,
      parts: [{ type: 'text', text }],
    }));
    const sample = panel.appendChild(document.createElement('foyer-transcript') as Piece);
    Object.assign(sample, { view, messages, hasOlder: true, className: 'unseen' });
    await sample.updateComplete;
    await sample.querySelector<Piece>('foyer-message')?.updateComplete;
    sample.getBoundingClientRect();
    sample.remove();
  }
  await pause();
  formatMoment(new Date().toISOString(), view.locale);
}
