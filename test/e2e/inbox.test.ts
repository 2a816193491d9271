import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { waitingForStaff } from '../server/approvals/desk.js';
import { say, until } from '../support/foyer.js';
import { LONG } from '../support/long.js';
import { startDesk } from './console-desk.js';

const eventually = (read) => expect.poll(read, { timeout: 60_000 });
const SHOTS = process.env.SCREENSHOTS_DIR;
const PHONE = { width: 375, height: 720 };

/** Runs in the page: counts the tones, and keeps the notifications. */
const noteAlerts = `{
  window.alerts = { tones: 0, notifications: [] };
  const { start } = OscillatorNode.prototype;
  OscillatorNode.prototype.start = function (...args) { alerts.tones++; start.apply(this, args); };
  window.Notification = class extends EventTarget {
    static permission = 'granted';
    static requestPermission = async () => 'granted';
    constructor(title) { super(); alerts.notifications.push(title); }
  };
  document.hasFocus = () => false;
}`;

describe.runIf(LONG)('a day in the inbox', { timeout: 400_000 }, () => {
  let desk;
  beforeAll(async () => {
    desk = await startDesk();
  }, 400_000);
  afterAll(() => desk.close());

  async function colleague(name, role, tenants) {
    const person = await desk.stranger(tenants[0]);
    for (const [index, tenant] of tenants.entries()) {
      const { link } = await desk.foyer
        .tenant(tenant)
        .staff.invite({ email: `${name}@${tenants[0]}.example`, name, role });
      const data = { token: link.replace(/.*=/, ''), ...(index === 0 && { password: 'a long enough password' }) };
      const response = await person.page.request.post(`${desk.url}/admin/v1/invitation-session`, {
        data,
        headers: { 'x-foyer-console': '1' },
      });
      expect(response.ok(), await response.text()).toBe(true);
    }
    await person.page.addInitScript(noteAlerts);
    await person.go('inbox');
    const look = async (title) => {
      await person.audit();
      expect(await person.page.evaluate('document.documentElement.scrollWidth <= innerWidth')).toBe(true);
      if (SHOTS) await person.page.screenshot({ path: `${SHOTS}/${title}.png` });
    };
    return {
      ...person,
      look,
      press: (key) => person.page.keyboard.press(key),
      alerts: () => person.page.evaluate('alerts'),
    };
  }

  async function asking(tenant, name, text) {
    const chat = await desk.stage.server.chat(
      tenant,
      name && { user: { id: name, name, email: `${name.split(' ')[0].toLowerCase()}@example.com` } },
    );
    await say(chat, text);
    await chat.requestHandoff();
    return chat;
  }

  test('of two open tabs, one rings', async () => {
    const shop = await desk.tenant({ handoff: { enabled: true } });
    desk.stage.script(() => 'Hello');
    const { page } = await colleague('Cy', 'support', [shop]);
    const tabs = [page, await page.context().newPage()];
    await tabs[1].addInitScript(noteAlerts);
    await tabs[1].goto(page.url());
    for (const tab of tabs) await tab.getByText('Nobody is waiting').click();
    await asking(shop, 'Kim Novak', 'My parcel has not come');
    for (const tab of tabs) await tab.getByRole('link', { name: 'Kim Novak' }).waitFor();
    const tones = () => Promise.all(tabs.map((tab) => tab.evaluate('alerts.tones')));
    await eventually(async () => (await tones()).sort()).toEqual([0, 2]);
    await page.context().close();
  });

  test('two colleagues share the hand-offs and approvals of two tenants, by keyboard', async () => {
    const { approval } = await waitingForStaff(desk.stage, { config: { handoff: { enabled: true } } });
    const outlet = desk.stage.lastTenant;
    const shop = await desk.tenant({ handoff: { enabled: true } });
    desk.stage.script(({ purpose }) =>
      purpose.query ? 'I am sorry to hear that. Let me look.' : 'The parcel for order A-1 has not come.',
    );
    const ana = await colleague('Ana', 'support', [shop, outlet]);
    const bo = await colleague('Bo', 'support', [shop]);
    await bo.shown('Nobody is waiting');
    await bo.look('empty');

    await ana.link('Saved replies').click();
    await ana.shown('No saved replies yet');
    await ana.look('replies-empty');
    await ana.button('New reply').click();
    await ana.field('Shortcut').fill('two words');
    await ana.field('Text').fill('Hello {{customer}}, this is {{me}}. I am on it.');
    await ana.dialog.getByRole('button', { name: 'Save' }).click();
    await ana.page.locator('[name=shortcut][aria-invalid=true]').waitFor();
    await ana.field('Shortcut').fill('hello');
    await ana.confirm('Save');
    await ana.shown('/hello');
    await ana.look('replies');
    await ana.button('Alerts').click();
    await ana.field('Show a notification').check();
    await ana.look('alerts');
    await ana.confirm('Save');

    const reads = [];
    ana.page.on('request', (request) => reads.push(request.url()));
    const kim = await asking(shop, 'Kim Novak', 'My parcel has not come');
    await ana.link('Kim Novak').waitFor();
    expect(await ana.alerts()).toEqual({ tones: 2, notifications: ['Kim Novak is waiting for a person'] });
    await asking(outlet, undefined, 'Do you have this in blue?');
    await ana.link('Do you have this in blue?').waitFor();
    expect(reads.filter((url) => /conversations|inbox|approvals/.test(url))).toEqual([]);
    expect(await bo.page.locator('.queue li').count()).toBe(1);

    await ana.press('j');
    await ana.shown('The parcel for order A-1 has not come.');
    await ana.look('waiting');
    await ana.press('Alt+t');
    await ana.page.locator('textarea:focus').waitFor();
    await ana.page.keyboard.type('/he');
    await ana.page.getByRole('option', { name: 'hello' }).waitFor();
    await until(kim, () => kim.staffTyping === 'Ana');
    await ana.look('picker');
    await ana.press('Enter');
    const label = await ana.page.screenshot({ clip: { x: 0, y: 0, width: 400, height: 260 } });
    await ana.page.locator('[type=file]').setInputFiles({ name: 'label.png', mimeType: 'image/png', buffer: label });
    await ana.button('Remove label.png').waitFor();
    await ana.page.reload();
    await eventually(() => ana.field('Your reply').inputValue()).toBe('Hello Kim Novak, this is Ana. I am on it.');
    await ana.look('draft');
    await ana.field('Your reply').press('Enter');
    await until(kim, () => kim.messages.at(-1).parts.length === 2);
    await ana.page.getByRole('img', { name: 'label.png' }).waitFor();

    await bo.press('j');
    await bo.shown('Ana has this conversation');
    await bo.press('n');
    await bo.page.locator('textarea:focus').waitFor();
    await bo.field('Private note').fill('One\nTwo\nThree\nFour');
    expect((await bo.field('Private note').boundingBox()).height).toBe(92);
    await bo.field('Private note').fill('');
    await bo.page.keyboard.type('The courier lost a van on Tuesday');
    await ana.shown('Bo is writing a note');
    await bo.look('note');
    await bo.press('Enter');
    await ana.shown('The courier lost a van');
    kim.typing(true);
    await ana.shown('Kim Novak is typing');
    await ana.look('typing');

    await ana.page.context().setOffline(true);
    await ana.shown('The connection is lost');
    await kim.send('Are you still there?');
    await ana.look('offline');
    await ana.page.context().setOffline(false);
    await ana.page.getByRole('log').getByText('Are you still there?').waitFor();

    await ana.press('Alt+a');
    await ana.field('Colleague').selectOption({ label: 'Bo' });
    await ana.look('assign');
    await ana.confirm('Assign');
    await eventually(async () => (await bo.alerts()).tones).toBeGreaterThan(0);
    await bo.field('Mine').check();
    await bo.link('For you').waitFor();
    await bo.page.setViewportSize(PHONE);
    await bo.field('Reply').check();
    await bo.button('Take over').click();
    await bo.field('Your reply').waitFor();
    await bo.look('phone-chat');
    await bo.press('Alt+h');
    await until(kim, () => !kim.handoff);
    expect(JSON.stringify(kim.messages)).not.toContain('courier');

    await ana.link('Approval').waitFor();
    await ana.page.locator('.queue').getByRole('link', { name: 'Approval' }).click();
    await ana.shown('Refunds over $200');
    await ana.look('approval');
    await ana.press('?');
    await ana.look('shortcuts');
    await ana.confirm('Done');
    await ana.press('y');
    await ana.confirm('Approve');
    expect(await desk.foyer.tenant(outlet).approvals.get(approval.id)).toMatchObject({ decision: { operator: 'Ana' } });
    await ana.page.setViewportSize(PHONE);
    await ana.link('Back to the inbox').click();
    await ana.look('phone-list');

    await desk.foyer.tenant(shop).staff.update(`bo@${shop}.example`, { role: 'viewer' });
    await bo.page.locator('console-composer').waitFor({ state: 'detached' });
    expect(await bo.button('Take over').count()).toBe(0);
    await desk.foyer.tenant(shop).staff.remove(`bo@${shop}.example`);
    await bo.shown('Your session has ended');
    expect(desk.faults).toEqual([]);
  });

  test('hours are set in a form, and at night a customer in the widget leaves a message', async () => {
    const shop = await desk.tenant({ handoff: { enabled: true } });
    desk.stage.script(() => 'The assistant here.');
    const cy = await colleague('Cy', 'owner', [shop]);
    const customer = await desk.customer(shop);
    const { page } = customer;
    const shot = (title) => SHOTS && page.screenshot({ path: `${SHOTS}/${title}.png` });
    const askForPerson = async () => {
      await page.getByRole('button', { name: 'More options' }).click();
      await page.getByRole('menuitem', { name: 'Talk to a person' }).click();
    };
    await customer.say('My parcel is lost');
    await customer.shown('The assistant here.');
    await askForPerson();
    await cy.link('My parcel is lost').waitFor();
    await shot('widget-waiting');
    await page.locator('[part~=handoff] + button').click();
    await cy.shown('Nobody is waiting');

    await cy.link('Office hours').click();
    await cy.field('Monday').fill('9-5');
    await cy.button('Save').click();
    await cy.shown('could mean morning or evening');
    await cy.look('hours-wrong');
    await cy.field('Monday').fill('9am-5pm');
    const day = (offset) => new Date(Date.now() + offset * 86_400_000).toISOString().slice(0, 10);
    await cy.field('Holidays').fill(`${day(-1)} to ${day(1)}\n12-25`);
    await desk.foyer.tenants.patch(shop, { handoff: { timeout_seconds: 600 } });
    await cy.button('Save').click();
    await cy.shown('Your hours are not saved');
    await cy.button('Save').click();
    await cy.shown('Closed until');
    await cy.look('hours');

    await askForPerson();
    const card = page.locator('[part~=handoff]');
    await card.locator('textarea').fill('Please call me in the morning');
    await card.locator('[type=email]').fill('visitor@example.com');
    await shot('widget-closed');
    await card.getByRole('button').click();
    await cy.link('Please call me in the morning').click();
    await cy.shown('The team was away when they asked');
    await cy.look('missed');
    await shot('widget-left');

    await cy.button('Take over').click();
    await cy.field('Your reply').fill('Here is your label');
    await page.getByRole('img', { name: 'Cy is typing' }).waitFor();
    await shot('widget-typing');
    await cy.page
      .locator('[type=file]')
      .setInputFiles({ name: 'label.pdf', mimeType: 'application/pdf', buffer: Buffer.from('%PDF-1.4 a scan') });
    await cy.button('Remove label.pdf').waitFor();
    await cy.button('Send').click();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('log').getByText('label.pdf').click(),
    ]);
    expect(download.suggestedFilename()).toBe('label.pdf');
    await page.getByRole('textbox', { name: 'Message', exact: true }).pressSequentially('Thank');
    await cy.shown(/Visitor \S+ is typing/);
    await shot('widget-file');
    expect(desk.faults).toEqual([]);
  });
});
