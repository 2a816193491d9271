import { partsOf, until } from '../foyer.js';

/** The card that the last message waits on, or nothing once its turn has ended. */
export async function nextCard(chat) {
  const pending = () => partsOf(chat, 'card').find(({ status }) => status === 'pending');
  const ended = ({ role, status } = {}) => role === 'assistant' && ['done', 'failed', 'stopped'].includes(status);
  await until(chat, () => pending() ?? ended(chat.messages.at(-1)));
  return pending();
}

/** Accepts an OAuth connect card, at an authorization server that asks nothing. */
export async function connectCard(chat, cardId) {
  await signIn(await chat.connectTicket(cardId));
  await until(chat, () => partsOf(chat, 'card').find(({ id }) => id === cardId).status !== 'pending');
}

/** Does what the sign-in window does: posts the ticket, follows redirects, and gives Foyer its cookie back. */
async function signIn({ url, ticket }) {
  let response = await fetch(url, { method: 'POST', body: new URLSearchParams({ ticket }), redirect: 'manual' });
  const cookie = response.headers.get('set-cookie')?.split(';')[0];
  while (response.headers.has('location')) {
    const next = new URL(response.headers.get('location'), response.url);
    response = await fetch(next, {
      redirect: 'manual',
      headers: next.origin === new URL(url).origin ? { cookie } : {},
    });
  }
  if (!response.ok)
    throw new Error(`The sign-in ended with HTTP ${response.status} at ${new URL(response.url).pathname}`);
}
