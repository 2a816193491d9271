// gzip finds repeats only within 32 KB, so each kind of code is kept in one run: styles, Markdown, sockets, storage, elements.
import 'lit/directives/repeat.js';
import 'lit/directives/keyed.js';
import 'lit/directives/guard.js';
import './styles/styles.js';
import './styles/launcher.js';
import './icons.js';
import '../../shared/long-numbers.js';
import '../markdown/markdown.js';
import '../client/link.js';
import './visit.js';
import './chat-element.js';
import './commands.js';
import './back-button.js';
import './language.js';
import './floating-chat.js';
import './composer.js';
import './message.js';
import { Card } from '../cards/card.js';
import { keysIn } from '../loader/tenure.js';
import { Composer } from './composer.js';
import { FeedbackBar } from './feedback.js';
import { FloatingChat } from './floating-chat.js';
import { Menu } from './menu.js';
import { MessageView } from './message.js';
import { Panel } from './panel.js';
import { TranscriptView } from './transcript.js';

export { mount } from './commands.js';

/** Await it before `define`. Only a tab that was open through an upgrade from release 0.1 has anything to fetch. */
export const ready: unknown =
  keysIn('sessionStorage').some((name) => /^foyer:.*:(visitor|user)$/.test(name)) &&
  import('./earlier-desk.js').catch(console.error);

/** Defines `<foyer-chat>` and its pieces, unless another copy of the widget has. */
export function define(server?: string): void {
  const elements: Record<string, CustomElementConstructor> = {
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
