import type { Browser } from 'playwright-core';

/** A customer on a freshly reset shop. Each method waits for what a person would wait to see. */
export async function visitShop(browser: Browser, url: string, options = {}) {
  const context = await browser.newContext({
    reducedMotion: 'reduce',
    viewport: { width: 1440, height: 900 },
    ...options,
  });
  context.setDefaultTimeout(45_000);
  const page = await context.newPage();
  const errors: Error[] = [];
  const hosts = new Set<string>();
  page.on('pageerror', (error) => errors.push(error));
  context.on('request', (request) => hosts.add(new URL(request.url()).hostname));
  await context.request.post(`${url}/reset`);
  await page.goto(url);

  const card = (kind) => page.locator(`.pending[part~=card][part~=${kind}]`);
  return {
    page,
    errors,
    hosts,
    card,
    suggest: (message) => page.locator('#try').getByRole('button', { name: message, exact: true }).click(),
    async type(message) {
      const composer = page.getByRole('textbox', { name: 'Message', exact: true });
      await composer.fill(message);
      await composer.press('Enter');
    },
    accept: (kind) => card(kind).locator('[part~=primary]').click(),
    async signIn(decision = 'Allow') {
      const [popup] = await Promise.all([context.waitForEvent('page'), this.accept('connect')]);
      await popup.getByText('Add events to your calendar').waitFor();
      await popup.getByRole('button', { name: decision }).click({ noWaitAfter: true });
    },
    /** Opens the console from the shop, and approves the request with this title. */
    async approveAsStaff(title) {
      const opening = page.getByRole('button', { name: 'Staff console' }).click();
      const [staff] = await Promise.all([context.waitForEvent('page'), opening]);
      await staff.getByRole('link', { name: 'Approvals' }).click();
      await staff.getByRole('link', { name: title }).click();
      await staff.getByRole('button', { name: 'Approve', exact: true }).click();
      await staff.getByRole('textbox', { name: 'Your name' }).fill('Ana');
      await staff.keyboard.press('Enter');
      await staff.getByRole('dialog').getByRole('button', { name: 'Approve' }).click();
      await staff.getByText('Ana approved this').waitFor();
      await staff.close();
    },
    result: (text) => page.locator('[part~=result]', { hasText: text }).last().waitFor(),
    reply: (text) => page.locator('[part~=assistant]', { hasText: text }).last().waitFor(),
    order: (id, text) => page.locator(`#${id}`, { hasText: text }).waitFor(),
    cart: async () =>
      (await page.locator('#cart [data-product]:visible > div').allTextContents()).map((line) =>
        line.trim().replace(/\s+/g, ' '),
      ),
    /** The ledger as the server has it now, oldest first. */
    async ledger() {
      const html = await (await context.request.get(url)).text();
      return [...html.matchAll(/class="entry"><span>(.*?)<\/span>/g)].map((match) => match[1]).reverse();
    },
    close: () => context.close(),
  };
}
