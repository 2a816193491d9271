export interface MarkdownOptions {
  imageAllowed(url: URL): boolean;
  copyLabel: string;
  copiedLabel: string;
}

const COPIED_MS = 2000;
/** A browser lays out and paints every sibling of what changes. So a long answer is drawn in groups, which it skips whole. */
export const GROUP_BLOCKS = 12;
export const GROUP_LINES = 40;
export const GROUP_CHARS = 2000;

export function add<Tag extends keyof HTMLElementTagNameMap>(parent: Element, tag: Tag): HTMLElementTagNameMap[Tag] {
  return parent.appendChild(document.createElement(tag));
}

/** Grows the last text node, so that a selection in it survives. */
export function addText(parent: Element, text: string): void {
  if (parent.lastChild instanceof Text) parent.lastChild.appendData(text);
  else if (text) parent.append(text);
}

export function addLink(parent: Element, url: URL): HTMLElement {
  return Object.assign(add(parent, 'a'), { href: url.href, target: '_blank', rel: 'noopener noreferrer' });
}

/** A box that may overflow sideways must be reachable by keyboard. */
export function addBox(parent: Element, className: 'code' | 'table'): HTMLElement {
  const box = Object.assign(add(parent, 'div'), { className });
  const content = add(box, className === 'code' ? 'pre' : 'table');
  (className === 'code' ? content : box).tabIndex = 0;
  return content;
}

/** Returns the element that takes the code. */
export function addCodeBlock(parent: Element, options: MarkdownOptions): HTMLElement {
  const pre = addBox(parent, 'code');
  pre.dir = 'ltr';
  const code = add(pre, 'code');
  const button = Object.assign(document.createElement('button'), { type: 'button', className: 'copy' });
  button.textContent = options.copyLabel;
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(code.textContent ?? '');
    } catch {
      // Plain http pages have no clipboard API, and a frame may be denied it.
      getSelection()?.selectAllChildren(code);
      if (!document.execCommand('copy')) return;
    }
    button.textContent = options.copiedLabel;
    setTimeout(() => {
      button.textContent = options.copyLabel;
    }, COPIED_MS);
  });
  pre.after(button);
  return code;
}
