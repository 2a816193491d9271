import { say } from '../../support/foyer.js';

export const SLOWDOWN = 4;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Gives a user a conversation of this many messages. */
export async function converse(site, tenant, user, length) {
  const chat = await site.stage.server.chat(tenant, { user: { id: user } });
  site.stage.script(() => 'Your parcel left **the warehouse** today.\n\n- Check the address\n- Keep the receipt');
  const ask = () => say(chat, `Where is parcel ${chat.messages.length}?`);
  while (chat.messages.length < length) await ask();
  return { chat, ask };
}

/** A page in a new browser profile, with the launcher drawn, the user named and the CPU slowed. */
export async function slowedVisit(site, tenant, user) {
  // tsx wraps named functions in this call, those that run in the page included.
  const init = 'window.__name = (named) => named';
  const visit = await site.visit(site.tag(tenant), { init, reducedMotion: 'no-preference' });
  const devtools = await visit.context.newCDPSession(visit.page);
  await visit.launcher.waitFor();
  await visit.foyer('identify', await site.sign(tenant, user));
  await devtools.send('Emulation.setCPUThrottlingRate', { rate: SLOWDOWN });
  return { ...visit, devtools };
}
