// For what is drawn before the chat, and so without Lit.

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function createHost(tag: string, styles: string): { host: HTMLElement; shadowRoot: ShadowRoot } {
  const host = document.createElement(tag);
  const shadowRoot = host.attachShadow({ mode: 'open' });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  shadowRoot.adoptedStyleSheets = [sheet];
  return { host, shadowRoot };
}

/** Writing the same words again would have a screen reader say them again. */
export function write(element: HTMLElement, words = ''): void {
  if (element.textContent !== words) element.textContent = words;
}
