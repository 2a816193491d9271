// gzip finds repeats only within 32 KB, so each kind of code is kept in one run: sockets, storage, Markdown, styles.
import '../client/link.js';
import './visit.js';
import '../markdown/markdown.js';
import './styles/styles.js';
import { Card } from '../cards/card.js';
import { Attachment } from './attachment.js';
import { Composer } from './composer.js';
import { FeedbackBar } from './feedback.js';
import { FloatingChat } from './floating-chat.js';
import { Menu } from './menu.js';
import { MessageView } from './message.js';
import { Panel } from './panel.js';
import { TranscriptView } from './transcript.js';

export { mount } from './commands.js';

/** Defines `<foyer-chat>` and its pieces, unless another copy of the widget has. */
export function define(server?: string): void {
  const elements: Record<string, CustomElementConstructor> = {
    attachment: Attachment,
    card: Card,
    composer: Composer,
    feedback: FeedbackBar,
    menu: Menu,
    message: MessageView,
    panel: Panel,
    transcript: TranscriptView,
    chat: class extends FloatingChat {
      protected override defaultServer = server;
    },
  };
  if (customElements.get('foyer-chat')) return;
  for (const [name, element] of Object.entries(elements)) customElements.define(`foyer-${name}`, element);
}
