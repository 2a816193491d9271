import { createHash } from 'node:crypto';

const STYLE = `:root{color-scheme:light dark;font:16px/1.5 system-ui,sans-serif}
body{margin:0;min-height:100vh;display:grid;place-items:center;text-align:center}
main{max-width:24rem;padding:2rem}
svg{width:3.5rem;height:3.5rem;fill:none;stroke:#6b7280;stroke-width:1.5;stroke-linecap:round;stroke-linejoin:round}
.good{stroke:#16a34a}.bad{stroke:#d97706}
h1{font-size:1.375rem;line-height:1.3;margin:1rem 0 .5rem}p{margin:0;opacity:.8}`;

// A browser may refuse to close a window whose opener was cut, so every page also says what to do next.
const SCRIPT = 'setTimeout(()=>window.close(),Number(document.body.dataset.close))';

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

export const PAGE_HEADERS = {
  'content-security-policy': `default-src 'none'; img-src data:; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

const ICONS = { good: 'm8 12.5 3 3 5-6.5', bad: 'M12 7.5v5.5m0 3.4v.1', plain: 'M8 12h8m-3-3 3 3-3 3' };

const ENDINGS = {
  connected: {
    status: 200,
    icon: 'good',
    closeMs: 400,
    title: 'You are connected',
    text: 'You can close this window and go back to the chat.',
  },
  denied: {
    status: 200,
    icon: 'bad',
    closeMs: 2500,
    title: 'Access was not granted',
    text: 'Close this window. You can try again from the chat.',
  },
  failed: {
    status: 400,
    icon: 'bad',
    closeMs: 8000,
    title: 'The sign-in did not work',
    text: 'Close this window and try again from the chat.',
  },
  expired: {
    status: 400,
    icon: 'bad',
    closeMs: 15_000,
    title: 'This sign-in has expired',
    text: 'It is too old, was already used, or began in another browser. Close this window and start again from the chat.',
  },
} as const;

export type Ending = keyof typeof ENDINGS;

/** The last page of the sign-in window. It shows nothing that a request or a remote server supplied. */
export function endingPage(ending: Ending): { status: number; html: string } {
  const { status, icon, closeMs, title, text } = ENDINGS[ending];
  const body = `<body data-close="${closeMs}">${main(icon, title, text)}<script>${SCRIPT}</script>`;
  return { status, html: `${head(title)}${body}` };
}

/** Goes on to `url`. Unlike a redirect, it is not held to the `form-action` of the site that posted the ticket. */
export function onwardPage(url: string): string {
  const href = url.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  const title = 'Taking you to sign in';
  const link = `<a href="${href}">Continue</a>`;
  return `${head(title)}<meta http-equiv="refresh" content="0;url=${href}"><body>${main('plain', title, link)}`;
}

function head(title: string): string {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1"><link rel="icon" href="data:,"><title>${title}</title><style>${STYLE}</style>`;
}

function main(icon: keyof typeof ICONS, title: string, html: string): string {
  return `<main><svg class="${icon}" viewBox="0 0 24 24" aria-hidden="true"><circle cx="12" cy="12" r="10"/><path d="${ICONS[icon]}"/></svg><h1>${title}</h1><p>${html}</p></main>`;
}
