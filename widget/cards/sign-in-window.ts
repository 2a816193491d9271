import type { Chat } from '../client/chat.js';

export type SignInState = 'signingIn' | 'signInBlocked' | 'signInClosed' | 'signInDenied' | 'signInFailed';

const WATCH_MS = 500;

/**
 * Opens the window in which the customer signs in, and reports on it until `signal` aborts. Call it within the click,
 * or the browser blocks the window. Success is not reported here: it arrives over the socket, as the card's new status.
 */
export async function signIn(
  cardId: string,
  connecting: Promise<Chat>,
  report: (state: SignInState) => void,
  signal: AbortSignal,
): Promise<void> {
  const popup = window.open('', '_blank', 'popup,width=520,height=700');
  if (!popup) return report('signInBlocked');
  report('signingIn');
  // An opener policy on either page makes a live window look closed, so that counts only once the customer is back here.
  const watch = setInterval(() => popup.closed && document.hasFocus() && end('signInClosed'), WATCH_MS);
  const end = (state: SignInState): void => {
    clearInterval(watch);
    if (!signal.aborted) report(state);
  };
  signal.addEventListener('abort', () => clearInterval(watch));
  try {
    const chat = await connecting;
    const unlisten = chat.on('connect:failed', (failure) => {
      if (failure.cardId === cardId) end(failure.reason === 'denied' ? 'signInDenied' : 'signInFailed');
    });
    signal.addEventListener('abort', unlisten);
    const { url, ticket } = await chat.connectTicket(cardId);
    if (!popup.closed) post(popup, url, ticket);
  } catch {
    popup.close();
    end('signInFailed');
  }
}

/** The ticket travels in a form's body, so there is no link that could be finished in someone else's browser. */
function post(popup: Window, action: string, value: string): void {
  const page = popup.document;
  // Under the site's own `no-referrer` policy the post would not say which origin it came from.
  page.head.append(Object.assign(page.createElement('meta'), { name: 'referrer', content: 'origin' }));
  const form = Object.assign(page.createElement('form'), { method: 'post', action });
  form.append(Object.assign(page.createElement('input'), { type: 'hidden', name: 'ticket', value }));
  page.body.append(form);
  // The provider's pages get no hold on the site's window.
  popup.opener = null;
  form.submit();
}
