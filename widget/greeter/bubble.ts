import { createHost, make, write } from '../loader/elements.js';
import type { Prompt } from '../loader/shell.js';

const css = String;
const styles = css`
  :host { all: initial !important; display: contents !important; }
  [role] { all: initial; --paper: #fff; --ink: #17181c; display: contents; }
  .dark { --paper: #25262d; --ink: #f1f2f5; }
  @media (prefers-color-scheme: dark) { .auto { --paper: #25262d; --ink: #f1f2f5; } }
  [part=prompt] {
    position: fixed;
    z-index: var(--foyer-z-index, 2147483000);
    right: var(--foyer-offset-x, 20px);
    bottom: calc(var(--foyer-offset-y, 20px) + 70px + env(safe-area-inset-bottom));
    display: flex;
    align-items: start;
    max-width: min(300px, 100% - 40px);
    border-radius: calc(var(--foyer-radius, 20px) * 0.8);
    outline: 1px solid #8883;
    background: var(--foyer-background, var(--paper));
    color: var(--foyer-text, var(--ink));
    box-shadow: 0 2px 6px #0001, 0 8px 28px #0002;
    font: 15px/1.4 var(--foyer-font, Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif);
    animation: rise 0.3s;
  }
  .left [part=prompt] { right: auto; left: var(--foyer-offset-x, 20px); }
  @keyframes rise { from { opacity: 0; translate: 0 10px; } }
  button { all: unset; border-radius: inherit; cursor: pointer; -webkit-tap-highlight-color: transparent; }
  button:focus-visible { outline: 2px solid; }
  .open { min-width: 0; padding: 12px 0 14px; padding-inline: 16px 2px; overflow-wrap: anywhere; }
  b, span { display: -webkit-box; overflow: hidden; -webkit-box-orient: vertical; -webkit-line-clamp: 4; white-space: pre-line; }
  b { font-size: 13px; font-weight: 600; -webkit-line-clamp: 1; }
  .dismiss { flex: none; width: 40px; font-size: 20px; line-height: 40px; text-align: center; opacity: 0.65; }
  .dismiss:hover { opacity: 1; }
  @media (prefers-reduced-motion) { [part=prompt] { animation: none; } }
  @media print { [part=prompt] { display: none; } }
`;

interface Look {
  side?: string;
  colorScheme?: string;
  /** The label of its close button. */
  dismiss: string;
}

/** `<foyer-prompt>`: a few words above the launcher. It never takes the focus. */
export function createBubble(on: { open(): void; dismiss(): void }): {
  host: HTMLElement;
  draw(prompt: Prompt | undefined, look: Look): void;
} {
  const name = make('bdi', {});
  const author = make('b', {}, name);
  // The words decide the card's direction, and the name does not.
  const text = make('span', {});
  const close = make('button', { className: 'dismiss', onclick: on.dismiss }, '×');
  const card = make(
    'div',
    { dir: 'auto' },
    make('button', { className: 'open', onclick: on.open }, author, text),
    close,
  );
  const region = make('div', { role: 'status' });
  card.part.add('prompt');
  card.addEventListener('keydown', (event) => {
    if (event.key === 'Escape') on.dismiss();
    else if (event.key === ' ') event.stopPropagation();
  });

  const { host, shadowRoot } = createHost('foyer-prompt', styles);
  shadowRoot.append(region);

  return {
    host,
    draw: (prompt, { side = '', colorScheme = 'auto', dismiss }) => {
      region.className = `${side} ${colorScheme}`;
      close.ariaLabel = dismiss;
      write(name, prompt?.author);
      write(text, prompt?.text);
      if (!prompt) card.remove();
      else if (!card.parentNode) region.append(card);
    },
  };
}
