import { afterAll, beforeAll, expect, test } from 'vitest';
import { startFoyer } from '../../support/foyer.js';
import { ADMIN_KEY } from '../admin/rig.js';
import { startIdentityProvider } from './identity-provider.js';
import { browserAt, join, newAddress, tokenOf } from './people.js';

let server, provider;
beforeAll(async () => {
  provider = await startIdentityProvider();
  server = await startFoyer({ adminKey: ADMIN_KEY, trustProxy: 1, oidc: provider.oidc });
  provider.register(server.url);
});
afterAll(() => server.close().then(provider.close));

const refused = (promise, code) => expect(promise).rejects.toMatchObject({ code });
const invite = (tenant, email) => server.foyer.tenant(tenant).staff.invite({ email, role: 'support' });

function subject(email, email_verified?) {
  const sub = `sub${provider.people.size}`;
  provider.people.set(sub, { email, email_verified });
  return sub;
}

async function answerFor(sub, purpose = {}, browser = browserAt(server.url)) {
  const { url, flow } = await browser.call('session.startSso', {}, purpose);
  return { flow, query: await provider.visit(url, sub) };
}

const finish = (answer, browser = browserAt(server.url)) => browser.call('session.finishSso', {}, answer);
const signIn = async (sub, purpose?, browser?) => finish(await answerFor(sub, purpose, browser), browser);

test('a verified address takes its invitation, and from then on only the subject counts', async () => {
  const [tenant, email] = [await server.tenant(), `k${newAddress()}`];
  await refused(signIn(subject(email, true)), 'forbidden');
  const { link } = await invite(tenant, email);
  for (const other of [subject(email, false), subject(email), subject(email.replace('k', '\u212a'), true)])
    await refused(signIn(other), 'forbidden');
  const ana = subject(email.toUpperCase(), true);
  expect(await signIn(ana)).toMatchObject({ email, roles: { [tenant]: 'support' } });
  await refused(browserAt(server.url).accept(link), 'invalid_token');

  provider.people.set(ana, { email: newAddress(), email_verified: true });
  expect(await signIn(ana)).toMatchObject({ email });
  await refused(signIn(subject(email, true)), 'forbidden');
  await server.foyer.tenant(tenant).staff.remove(email);
  await refused(signIn(ana), 'forbidden');
});

test('a link is accepted only with its own address, and joins the subject’s other tenants', async () => {
  const [one, two, email] = [await server.tenant(), await server.tenant(), newAddress()];
  const invitation = tokenOf((await invite(one, email)).link);
  for (const other of [subject(newAddress(), true), subject(email, false)])
    await refused(signIn(other, { invitation }), 'forbidden');
  const ana = subject(email);
  await signIn(ana, { invitation });
  const { roles } = await signIn(ana, { invitation: tokenOf((await invite(two, email)).link) });
  expect(roles).toEqual({ [one]: 'support', [two]: 'support' });
});

test('it is joined to a password only by someone who has both', async () => {
  const [one, two] = [await server.tenant(), await server.tenant()];
  const holder = await join(server, one, 'viewer');
  const ana = subject(holder.email, true);
  await expect(signIn(ana)).rejects.toThrow('Sign in with your password');
  await invite(two, holder.email);
  expect((await signIn(ana)).roles).toEqual({ [two]: 'support' });
  expect(await holder.roles()).toEqual({ [one]: 'viewer' });

  await refused(finish(await answerFor(ana, { connect: true }, holder)), 'invalid_token');
  await signIn(ana, { connect: true }, holder);
  expect((await signIn(ana)).roles).toEqual({ [one]: 'viewer', [two]: 'support' });
  expect(await holder.call('account.get')).toMatchObject({ hasPassword: true, hasSso: true });
});

test('an answer serves once, and only the tab that asked', async () => {
  const email = newAddress();
  await invite(await server.tenant(), email);
  const ana = subject(email, true);
  const [mine, theirs] = [await answerFor(ana), await answerFor(ana)];
  for (const flow of [theirs.flow, 'v1.made-up']) await refused(finish({ ...mine, flow }), 'invalid_token');
  await finish(mine);
  await refused(finish(mine), 'invalid_token');
  await expect(signIn('nobody')).rejects.toThrow('access_denied');
});
