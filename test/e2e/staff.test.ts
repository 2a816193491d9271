import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { startReceiver } from '../server/admin/rig.js';
import { startIdentityProvider } from '../server/staff/identity-provider.js';
import { join, newAddress, PASSWORD } from '../server/staff/people.js';
import { say } from '../support/foyer.js';
import { startSmtp } from '../support/smtp.js';
import { startDesk } from './console-desk.js';

vi.setConfig({ testTimeout: 240_000 });

let desk, provider, smtp;
beforeAll(async () => {
  [provider, smtp] = await Promise.all([startIdentityProvider(), startSmtp()]);
  desk = await startDesk({ oidc: provider.oidc, email: smtp.email });
  provider.register(desk.url);
});
afterEach(async () => {
  await desk.closePages();
  expect(desk.faults.splice(0)).toEqual([]);
});
afterAll(() => desk?.close().then(() => Promise.all([provider.close(), smtp.close()])));

const sections = (page) => page.locator('.nav a .grow').allTextContents();
const copied = (page) => page.locator('.shown-once pre').textContent();

async function signedIn(tenant, role, path, details = {}) {
  const { email } = await join({ foyer: desk.foyer, url: desk.url }, tenant, role, details);
  const person = await desk.stranger(tenant);
  await person.go(path);
  await person.field('Email').fill(email);
  await person.field('Password').fill(PASSWORD);
  await person.page.keyboard.press('Enter');
  await person.page.locator('.nav a').first().waitFor();
  return { ...person, email };
}

test('an invitation is accepted through OpenID Connect, and a removal shuts the open page', async () => {
  const [tenant, email] = [await desk.tenant(), newAddress()];
  provider.people.set('ana', { email, email_verified: true });
  const { link, id } = await desk.foyer.tenant(tenant).staff.invite({ email, name: 'Ana Ruiz', role: 'support' });
  const { page, button, field, shown } = await desk.stranger(tenant);
  await page.goto(link);
  for (const user of ['nobody', 'ana']) {
    await button('Continue with Acme ID').click();
    await field('User').fill(user);
    await page.keyboard.press('Enter');
    await shown(user === 'ana' ? 'Ana Ruiz' : 'The provider did not sign you in');
  }
  await page.waitForURL(`${desk.url}/console/#/${tenant}/overview`);
  expect(await sections(page)).toEqual(expect.arrayContaining(['Inbox', 'Settings']));
  expect(await sections(page)).not.toContain('Set-up');

  await desk.foyer.tenant(tenant).staff.remove(id);
  await shown('Your session has ended');
  await button('Continue with Acme ID').click();
  await shown('No account uses Acme ID');
});

test('an owner invites a colleague, who joins on a phone, and follows a change of role', async () => {
  const [tenant, email] = [await desk.tenant(), newAddress()];
  const owner = await signedIn(tenant, 'owner', 'settings/team');
  await owner.button('Invite').click();
  await owner.field('Email').fill(owner.email);
  await owner.dialog.getByRole('button', { name: 'Invite' }).click();
  await owner.page.locator('[name=email][aria-invalid=true]').waitFor();
  await owner.audit();
  await owner.field('Email').fill(email);
  await owner.field('Name').fill('Ben Okafor');

  // The session ends under the open dialog, which is still there afterwards.
  await owner.page.request.delete(`${desk.url}/admin/v1/session`, { headers: { 'x-foyer-console': '1' } });
  await owner.field('Password').fill(PASSWORD);
  await owner.page.keyboard.press('Escape');
  await owner.button('Sign in').click();
  await owner.page.locator('dialog.again').waitFor({ state: 'detached' });
  await owner.confirm('Invite');
  const link = await copied(owner.page);
  await owner.audit();

  const ben = await desk.stranger(tenant);
  await ben.page.setViewportSize({ width: 375, height: 720 });
  await ben.page.goto(link);
  await ben.field('Password').fill(PASSWORD);
  await ben.field('Type it again').fill('something else');
  await ben.button('Join the team').click();
  await ben.shown('not the same as the password above');
  await ben.audit();
  await ben.field('Type it again').fill(PASSWORD);
  await ben.button('Join the team').click();
  await ben.button('Menu').click();
  await ben.audit();
  await ben.link('Settings').click();
  await ben.shown('(you)');
  expect([await ben.button('Invite').count(), await ben.page.locator('.tabs a').count()]).toEqual([0, 1]);
  expect(await ben.page.locator('.nav').isVisible()).toBe(false);

  await owner.button('Change role of Ben Okafor').click();
  await owner.page.getByRole('radio', { name: /^Owner/ }).check();
  await owner.confirm('Save');
  await ben.button('Invite').waitFor();
  await ben.audit();
  await owner.button('Remove Ben Okafor').click();
  await owner.confirm('Remove');
  await ben.shown('Your session has ended');
  await ben.audit();
  await ben.page.goto(link);
  await ben.shown('This link no longer works');
});

test('a forgotten password is reset, and the account page changes it and ends a session', async () => {
  const [one, two] = [await desk.tenant(), await desk.tenant()];
  const { email } = await join({ foyer: desk.foyer, url: desk.url }, two, 'viewer');
  await smtp.next(email);
  const { page, button, field, shown, audit, confirm, link } = await desk.stranger(one);
  await page.goto(`${desk.url}/console/`);
  await field('Email').fill(email);
  await field('Password').fill('not the password');
  await button('Sign in').click();
  await shown('That email or password is not right.');
  await audit();
  await button('Forgot your password?').click();
  await button('Send the link').click();
  await shown('Check your email');
  await page.goto((await smtp.next(email)).links[0]);
  for (const name of ['New password', 'Type it again']) await field(name).fill('the second password');
  await audit();
  await button('Save and sign in').click();
  await shown('Viewer');

  const phone = await join({ foyer: desk.foyer, url: desk.url }, one, 'owner', {
    email,
    password: 'the second password',
  });
  await page.getByRole('button', { name: /^Tenant:/ }).click();
  await audit();
  await link(one).click();
  await page.getByTitle('Your account').click();
  await shown('This one');
  await audit();
  await page.getByRole('button', { name: /^End the session/ }).click();
  await shown('Ended the session');
  expect(await phone.roles()).toBeUndefined();
  await button('Change password').click();
  await field('Current password').fill('the second password');
  for (const name of ['New password', 'Type it again']) await field(name).fill(PASSWORD);
  await confirm('Save');
  await phone.signIn(email);
});

test('an owner makes a webhook, a new secret and a key, and finds each in the audit log', async () => {
  const tenant = await desk.tenant();
  const acme = desk.foyer.tenant(tenant);
  const receiver = await startReceiver((count) => (count === 1 ? 500 : 200));
  const { page, go, button, field, shown, audit, confirm, poll, email } = await signedIn(
    tenant,
    'owner',
    'settings/webhooks',
  );
  await button('Add a webhook').click();
  await field('Address').fill(`${receiver.url}/hooks/foyer`);
  await audit();
  await confirm('Add webhook');
  expect(await copied(page)).toMatch(/^whsec_/);
  await say(await desk.stage.server.chat(tenant, { user: { id: 'u_42' } }), 'Hello');
  await receiver.count(3);
  await poll();
  await shown('Delivered');
  await audit();
  await button('Send again').first().click();
  await receiver.count(4);
  await button(`Delete ${receiver.url}/hooks/foyer`).click();
  await confirm('Delete');

  await go('settings/identity');
  const earlier = await acme.identity.secret();
  await button('Show the secret').click();
  await shown(earlier);
  await button('Replace the secret').click();
  await confirm('Replace');
  await shown(await acme.identity.secret());
  expect(await acme.identity.secret()).not.toBe(earlier);
  await audit();

  await go('settings/keys');
  await button('Create a key').click();
  await field('Name').fill('Order system');
  await page.keyboard.press('Enter');
  await shown('The admin must set its grants first');
  const admin = await desk.staff(tenant, 'settings/keys');
  await admin.button('Edit grants').click();
  await admin.field('Private hosts').fill('127.0.0.1');
  await admin.audit();
  await admin.confirm('Save');
  await confirm('Create key');
  expect(await copied(page)).toMatch(/^foyer_tk_/);
  await audit();
  await button('Revoke Order system').click();
  await confirm('Revoke');
  expect(await acme.keys.list()).toEqual([]);

  await go('settings/audit');
  for (const line of [
    `Host: ${receiver.host}`,
    'rotated the identity secret',
    'Ana created a key',
    'The admin key set the grants',
    email,
  ])
    await shown(line);
  await audit();
});
