import fc from 'fast-check';
import { afterAll, beforeAll, it } from 'vitest';
import { IN_WEBKIT } from '../support/browser.js';
import { shareBrowser } from './widget-people.js';
import { startSite } from './widget-site.js';

let site;
beforeAll(async () => {
  site = await startSite({ proxied: true });
  site.stage.script(() => 'Noted');
});
afterAll(() => site?.close());

async function play(steps) {
  const browser = await shareBrowser(site);
  try {
    for (const step of steps) await browser.step({ tab: 0, ...step });
    await browser.finish();
  } finally {
    await browser.close();
  }
}

const named = (...steps) => steps.map((step) => (typeof step === 'string' ? { name: step } : step));
const identify = (user) => ({ name: 'identify', user });
const reload = (identifies) => ({ name: 'reload', identifies });

it.each(
  Object.entries({
    'keeps the chats of a page one visitor when the last one signed in offline': named(
      reload(false),
      'cut',
      identify('bob'),
      'say',
      { name: 'openTab', inline: true, identifies: false },
      'mend',
      { name: 'say', tab: 1 },
    ),
    'stores a message once, in the account, when a sign-in moves its visitor as it is sent': named(
      reload(false),
      'cut',
      identify('bob'),
      'say',
      { name: 'openTab', identifies: false },
      { name: 'openTab', inline: true, identifies: false },
      'mend',
      { name: 'say', tab: 2 },
    ),
    'signs an inline chat in and out with the page': named(
      { name: 'openTab', inline: true },
      identify('ann'),
      { name: 'say', inline: true },
      'logout',
      identify('bob'),
    ),
    'leaves nothing from a page that did not identify its user': named('say', 'logout', identify('bob')),
    'leaves nothing of it when the next user signs in with no logout': named(
      identify('ann'),
      reload(false),
      'say',
      identify('bob'),
    ),
    'sends what a closed tab had left unsent': named('say', 'cut', 'say', 'newConversation', 'say', 'closeTab'),
    'sends each message to the conversation that it was typed in, after a reload': named(
      'say',
      'newConversation',
      'say',
      'cutAndOpenOlder',
      'say',
      'newConversation',
      'say',
      reload(false),
      'seeUnsent',
    ),
  }),
)('%s', (_, steps) => play(steps));

const WEIGHTS = {
  say: 10,
  draft: 2,
  identify: 4,
  logout: 3,
  reload: 3,
  openTab: 3,
  closeTab: 1,
  leave: 1,
  // WebDriver cannot freeze a tab.
  freeze: IN_WEBKIT ? 0 : 1,
  addChat: 1,
  newConversation: 2,
  cutAndOpenOlder: 1,
  cut: 2,
  mend: 1,
};
const step = fc.record({
  name: fc.oneof(...Object.entries(WEIGHTS).map(([name, weight]) => ({ arbitrary: fc.constant(name), weight }))),
  tab: fc.nat(5),
  user: fc.constantFrom('ann', 'bob'),
  inline: fc.boolean(),
  identifies: fc.boolean(),
  byFunction: fc.boolean(),
  leaves: fc.boolean(),
});

it(
  "keeps each person's words from the next, and stores each message once, where it was typed",
  { timeout: 3_600_000 },
  () =>
    fc.assert(fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 20 }), play), {
      seed: Number(process.env.FOYER_TEST_SEED ?? 8),
      // WebDriver's steps are several times slower.
      numRuns: IN_WEBKIT ? 5 : 40,
      unbiased: true,
      // Each attempt at a smaller case would wait out a time limit.
      endOnFailure: true,
    }),
);
