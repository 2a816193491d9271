import { expect } from 'vitest';
import { textOf } from '../../shared/messages.js';

const PATIENCE = { timeout: 30_000, interval: 100 };
const MARK = /(said|draft)-\d+/g;
const numberOf = (text) => Number(text.split('-')[1]);

/** Runs in the page: everything that the next person could read there. */
const everything = () => {
  const chats = [...document.querySelectorAll('foyer-chat')].map(({ shadowRoot }) => [
    shadowRoot?.textContent,
    [...(shadowRoot?.querySelectorAll('textarea, input') ?? [])].map(({ value }) => value),
  ]);
  return JSON.stringify([chats, localStorage, sessionStorage]);
};

/**
 * One browser that several people use in turn, and a model of who typed what. It acts only as a site and its customers
 * can: through `Foyer(...)`, the page and the network. A stay lasts until a logout, or until another user signs in.
 */
export async function shareBrowser(site) {
  const tenant = await site.tenant({ limits: { messages_per_minute_per_address: 10_000 } });
  const { conversations } = site.stage.server.foyer.tenant(tenant);
  const tokens = {};
  for (const user of ['ann', 'bob', 'last']) tokens[user] = await site.sign(tenant, user);
  const inline = `<foyer-chat tenant="${tenant}" style="width:340px;float:left"></foyer-chat>`;
  const address = (withInline, user) =>
    site.publish(`<!doctype html><html lang="en"><title>Shop</title><body>${withInline ? inline : ''}
      <script>Foyer = { q: [${user ? `['identify', async () => '${tokens[user]}'],` : ''} ['open']] }</script>${site.tag(tenant)}`);
  const elsewhere = site.publish('<!doctype html><title>A page with no widget</title>');

  const tabs = [];
  const typed = new Map();
  const errors = [];
  let stay = { user: '' };
  let online = true;
  site.proxy.mend();

  const stored = async () => {
    const found = [];
    for (const { id, userId } of (await conversations.list({ limit: 100 })).conversations) {
      const texts = (await conversations.get(id, { limit: 100 })).messages.filter(({ role }) => role === 'user');
      found.push(...texts.map((message) => ({ text: textOf(message), id, userId })));
    }
    return found;
  };

  const forgetPlaces = () => {
    for (const tab of tabs) tab.places = {};
  };
  const settled = async (tab) => {
    const count = tab.inline ? 2 : 1;
    await tab.page.waitForFunction(
      (count) =>
        [...document.querySelectorAll('foyer-chat')].filter(({ shadowRoot }) => shadowRoot?.querySelector('textarea'))
          .length === count,
      count,
    );
  };
  const load = async (tab, identifies) => {
    tab.signed = identifies && !!stay.user;
    tab.state = 'awake';
    await tab.page.goto(address(tab.inline, tab.signed && stay.user));
    await settled(tab);
    if (tab.signed) signIn(stay.user);
  };
  const signIn = (user) => {
    if (stay.user && stay.user !== user) stay = { user };
    if (tabs.some((tab) => !tab.signed) || stay.user !== user || !stay.named) forgetPlaces();
    Object.assign(stay, { user, named: true });
    for (const tab of tabs) if (tab.state !== 'away') tab.signed = true;
  };
  const freeze = async (tab, frozen) => {
    tab.devtools ??= await tab.page.context().newCDPSession(tab.page);
    await tab.devtools.send('Page.setWebLifecycleState', { state: frozen ? 'frozen' : 'active' });
    tab.state = frozen ? 'frozen' : 'awake';
  };
  const newTab = async (withInline, identifies) => {
    const tab = { page: await site.tab(), inline: withInline, places: {} };
    tab.page.on('pageerror', (error) => errors.push(error.message));
    tabs.push(tab);
    await load(tab, identifies);
    return tab;
  };
  /** The person turns to a tab. */
  const use = async (index) => {
    const tab = tabs[index % tabs.length] ?? (await newTab(false, true));
    if (tab.state === 'frozen') await freeze(tab, false);
    if (tab.state === 'away') await load(tab, true);
    await expectNothingLeft(tab);
    return tab;
  };
  const chatIn = (tab, wantsInline) => {
    const seat = wantsInline && tab.inline ? 'foyer-chat:not([floating])' : 'foyer-chat[floating]';
    return { seat, chat: tab.page.locator(seat) };
  };
  const menu = async (chat, name) => {
    await chat.getByRole('button', { name: 'More options' }).dispatchEvent('click');
    await chat.getByRole('menuitem', { name, exact: true }).dispatchEvent('click');
  };
  const mark = (kind, more) => {
    const text = `${kind}-${typed.size}`;
    typed.set(text, { kind, stay, ...more });
    return text;
  };
  const cut = () => {
    online = false;
    site.proxy.cut();
  };

  /** What was typed in an earlier stay may show only as part of its own user's history. */
  async function expectNothingLeft({ page }) {
    const isOthers = (text) => {
      const { kind, stay: then } = typed.get(text);
      return then !== stay && !(kind === 'said' && then.user && then.user === stay.user);
    };
    await expect
      .poll(async () => ((await page.evaluate(everything)).match(MARK) ?? []).filter(isOthers), PATIENCE)
      .toEqual([]);
  }

  const steps = {
    async say({ tab: index, inline }) {
      const tab = await use(index);
      const { seat, chat } = chatIn(tab, inline);
      if (online) await chat.locator('.welcome, .message').first().waitFor();
      const text = mark('said', { place: tab.places[seat] });
      await chat.locator('textarea').fill(text);
      await chat.locator('textarea').press('Enter');
      const bubble = chat.locator('.bubble', { hasText: new RegExp(`^${text}$`) });
      const copy = async () => (await stored()).find((each) => each.text === text);
      if (online && stay.user && !tab.signed) {
        // A visitor's conversation moves to the user as the connection returns. It takes the message along, or refuses it.
        const again = chat.getByText('Try again');
        const arrives = async () => ((await again.isVisible()) ? again.click() : copy());
        await expect.poll(arrives, PATIENCE).toBeDefined();
        delete tab.places[seat];
        typed.get(text).arrived = true;
        return;
      }
      await bubble.waitFor();
      tab.places[seat] = { with: text };
      if (!online) return;
      await chat.locator('.user.done').getByText(text, { exact: true }).waitFor();
      const { userId } = await copy();
      typed.get(text).arrived = true;
      if (tab.signed) expect(userId, `the account of ${text}`).toBe(stay.user);
    },
    async seeUnsent({ tab }) {
      const { chat } = chatIn(await use(tab));
      await chat
        .locator('.sending', { hasText: [...typed.keys()].at(-1) })
        .getByText('Will be sent when you are back online')
        .waitFor();
    },
    async draft({ tab, inline }) {
      await chatIn(await use(tab), inline)
        .chat.locator('textarea')
        .fill(mark('draft'));
    },
    async identify({ tab, user, byFunction }) {
      const { page } = await use(tab);
      await page.evaluate(
        ([token, lazily]) => Foyer('identify', lazily ? async () => token : token),
        [tokens[user], byFunction],
      );
      signIn(user);
    },
    async logout({ tab, leaves }) {
      const used = await use(tab);
      await used.page.evaluate(() => Foyer('logout'));
      stay = { user: '' };
      forgetPlaces();
      for (const each of tabs) each.signed = false;
      if (leaves) await steps.leave({ tab });
    },
    async reload({ tab: index, identifies }) {
      const tab = await use(index);
      if (tab.signed !== (identifies && !!stay.user)) tab.places = {};
      await load(tab, identifies);
    },
    async openTab({ inline, identifies }) {
      if (tabs.length < 3) await newTab(inline, identifies);
    },
    async closeTab({ tab }) {
      const used = await use(tab);
      tabs.splice(tabs.indexOf(used), 1);
      await used.page.close();
    },
    async leave({ tab }) {
      const used = await use(tab);
      await used.page.goto(elsewhere);
      Object.assign(used, { state: 'away', places: {} });
    },
    freeze: async ({ tab }) => freeze(await use(tab), true),
    async addChat({ tab }) {
      const used = await use(tab);
      if (used.inline) return;
      await used.page.evaluate((html) => document.body.insertAdjacentHTML('beforeend', html), inline);
      used.inline = true;
      await settled(used);
    },
    async newConversation({ tab: index, inline }) {
      const tab = await use(index);
      const { seat, chat } = chatIn(tab, inline);
      await menu(chat, 'New conversation');
      await chat.locator('.welcome').waitFor();
      tab.places[seat] = { newAt: typed.size };
    },
    /** The connection goes while the list of conversations is open, and the oldest is chosen. */
    async cutAndOpenOlder({ tab: index, inline }) {
      if (!online) return;
      const tab = await use(index);
      const { seat, chat } = chatIn(tab, inline);
      await menu(chat, 'Conversations');
      await chat.locator('.entry, .blank').first().waitFor();
      const title = (await chat.locator('.entry b').allTextContents()).at(-1);
      await cut();
      await chat.getByText('Reconnecting').waitFor();
      await (title ? chat.locator('.entry').last() : chat.getByRole('button', { name: 'Back' })).dispatchEvent('click');
      if (title) tab.places[seat] = { with: title };
    },
    cut,
    async mend() {
      online = true;
      site.proxy.mend();
    },
  };

  return {
    async step({ name, ...how }) {
      await steps[name](how);
      for (const tab of tabs) if (tab.state === 'awake') await expectNothingLeft(tab);
    },
    /** The last person comes back online and signs in, in a new tab. Then every message must be where it belongs. */
    async finish() {
      await steps.mend();
      stay.user ||= 'last';
      await newTab(false, true);
      for (const index of tabs.keys()) await use(index);
      const said = [...typed].filter(([, { kind }]) => kind === 'said');
      // A logout removes what was not yet sent.
      const due = said.filter(([, each]) => each.stay === stay || each.arrived).map(([text]) => text);
      const wrong = async () => {
        const all = await stored();
        return said.flatMap(([text, { stay: then, place }]) => {
          const copies = all.filter((each) => each.text === text);
          const [{ id, userId } = {}] = copies;
          if (copies.length === 0) return due.includes(text) ? `${text} is lost` : [];
          if (copies.length > 1) return `${text} came ${copies.length} times`;
          // A visitor whose stay ended offline was never moved to their user.
          const mayBeVisitor = then !== stay && userId.startsWith('anon:');
          if (userId !== then.user && !mayBeVisitor) return `${text} of "${then.user}" is in the account of ${userId}`;
          const strangers = all.filter((each) => each.userId === userId && typed.get(each.text).stay !== then);
          if (mayBeVisitor && strangers.length > 0) return `${text} shares a visitor with ${strangers[0].text}`;
          const neighbour = all.find((each) => each.text === place?.with);
          if (neighbour && neighbour.id !== id) return `${text} is not with ${place.with}`;
          // Another chat may have opened the new conversation and written first, but nothing older can be in it.
          const older = all.find((each) => each.id === id && numberOf(each.text) < place?.newAt);
          return older ? `${text} is with ${older.text}, and not in a new conversation` : [];
        });
      };
      await expect.poll(wrong, PATIENCE).toEqual([]);
      expect(errors).toEqual([]);
    },
    async close() {
      for (const tab of tabs) if (tab.state === 'frozen') await tab.page.close();
      await site.closePages();
    },
  };
}
