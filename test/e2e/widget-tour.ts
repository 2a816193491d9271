import { ProviderFailure } from '../../server/models/failure.js';
import { startCalendar } from '../server/registry/calendar.js';
import { startScriptedMcp, tool } from '../support/peers/scripted-mcp.js';
import { calls, resultsIn, route } from '../support/stage.js';

const NO_ARGUMENTS = { type: 'object' };
const RETURNS =
  'Returns are **free for 30 days** [1].\n\n1. Pack the item\n2. Print the [label](https://shop.example/label)\n\n| Zone | Days |\n| --- | --: |\n| Home | 2 |\n| Abroad | 7 |\n\n```\nRETURN-1042\n```';

/** What the customer says, the agent that takes it, and the tool that it calls. */
const WISHES = {
  'Where are my orders?': ['shop', 'list_orders'],
  'What does delivery cost?': ['shop', 'delivery_prices'],
  'Cancel order A-1042': ['shop', 'cancel_order'],
  'Delete my account': ['shop', 'delete_account'],
  'What is on my calendar?': ['calendar', 'list_events'],
  'How many points do I have?': ['points', 'balance'],
  'What is your returns policy?': ['shop'],
  'Anything else?': ['shop'],
};

function script(request) {
  const { purpose, tools, messages } = request;
  const said = purpose.query ?? messages.at(-1).text;
  const [agent, wanted] = Object.entries(WISHES).find(([wish]) => said?.includes(wish))?.[1] ?? ['shop'];
  if (purpose.kind === 'route') return route(agent);
  if (said?.includes('Anything else?')) throw new ProviderFailure('It is down.', { retryable: false });
  if (!wanted) return RETURNS;
  if (resultsIn(request).length > 0) return 'All set. Is there anything else I can do?';
  return calls([tools.find(({ name }) => name.endsWith(wanted)).name]);
}

function shopTools(stage) {
  const total = { path: 'total', format: 'money', currency: 'USD' };
  const read = { risk: 'read', input_schema: NO_ARGUMENTS };
  return [
    stage.tool('list_orders', {
      ...read,
      run: () => [
        { id: 'A-1042', items: 'Linen throw, Stoneware mug', status: 'Preparing', total: 124 },
        { id: 'A-1017', items: 'Oak tray', status: 'Delivered', total: 58.5 },
      ],
      output_hints: {
        kind: 'list',
        heading: 'Your orders',
        title: '{id}',
        subtitle: '{items}',
        fields: [{ path: 'status', format: 'badge' }, total],
        actions: [{ label: 'Book a delivery', tool: 'book_delivery', when: { status: 'Preparing' } }],
      },
    }),
    stage.tool('book_delivery', {
      confirmation: 'none',
      input_schema: {
        type: 'object',
        properties: { day: { type: 'string', format: 'date' }, slot: { enum: ['Morning', 'Afternoon'] } },
        required: ['day', 'slot'],
      },
      run: (args) => args,
      output_hints: { kind: 'record', title: 'Delivery booked', fields: [{ path: 'day', format: 'date' }, 'slot'] },
    }),
    stage.tool('delivery_prices', {
      ...read,
      run: () => [
        { service: 'Standard', total: 4 },
        { service: 'Express', total: 12.5 },
      ],
      output_hints: { kind: 'table', heading: 'Delivery options', fields: ['service', total] },
    }),
    stage.tool('cancel_order', {
      input_schema: NO_ARGUMENTS,
      preview: () => ({ title: 'Cancel order A-1042', rows: [{ label: 'Refund', value: '$124.00' }] }),
      run: () => Promise.reject(new Error('The connection was cut.')),
    }),
    stage.tool('delete_account', { risk: 'admin', input_schema: NO_ARGUMENTS }),
  ];
}

/** A tenant with every kind of card and result, and a walk through them all that works in any language. */
export async function startTour(site, { widget = {} } = {}) {
  const { stage } = site;
  const balance = tool('balance', { description: 'Your points', annotations: { readOnlyHint: true } });
  const [calendar, points] = await Promise.all([
    startCalendar(),
    startScriptedMcp({ 'tools/list': () => ({ tools: [balance] }) }),
  ]);
  const tenant = await site.tenant({
    agents: { shop: { description: 'The shop', tools: shopTools(stage), rag: { namespace: 'help' } } },
    supervisor: { assistant_name: 'Acme' },
    widget: { starters: Object.keys(WISHES).slice(0, 3), ...widget },
    attachments: { enabled: true },
    handoff: { enabled: true },
    limits: { messages_per_minute_per_user: 1000 },
  });
  const { contracts, knowledge, conversations } = stage.server.foyer.tenant(tenant);
  const add = async (request, approval) => contracts.approve((await contracts.submit(request)).id, approval);
  await add(calendar.request, { install: 'required', display_name: 'Calendar' });
  const auth = { type: 'api_key', owner: 'user' };
  await add(
    { protocol: 'mcp_remote', agent_id: 'points', url: points.url, auth },
    { install: 'automatic', display_name: 'Loyalty points' },
  );
  await knowledge.put('help', { id: 'returns', title: 'Returns policy', text: 'Returns are free for 30 days.' });
  stage.script(script);

  /** Calls `stop` with the name of each state, once that is on show. */
  async function walk({ page, context, launcher }, stop) {
    const at = (selector) => page.locator(selector).last();
    const see = async (name, selector) => {
      await at(selector).waitFor();
      await stop(name);
    };
    const say = async (text) => {
      await at('[part=input]').fill(text);
      await at('[part=send][aria-disabled=false]:has(.i-up)').click();
    };
    const card = (kind) => `.pending[part~=${kind}]`;
    const accept = (kind) => at(`${card(kind)} [part~=primary]`).click();
    const menu = async (icon) => {
      await at('[aria-haspopup]').click();
      await at(`[role=menuitem]:has(.i-${icon})`).click();
    };

    await launcher.click();
    await see('welcome', '.welcome');
    await page.locator('[part=starter]').first().click();
    await see('list', '[part=action]');
    await at('[part=action]').click();
    await see('form', card('form'));
    await at('.pending input').fill('2030-03-04');
    await at('.pending select').selectOption({ index: 1 });
    await accept('form');
    await at('.last.done [part~=record]').waitFor();
    await say('What does delivery cost?');
    await see('table', '.last.done [part~=table]');
    await say('What is your returns policy?');
    await at('.last.done [part=sources] summary').click();
    await see('markdown', '.sources ol');
    await say('Cancel order A-1042');
    await see('confirm', card('confirm'));
    await accept('confirm');
    await at('.last:not(.working) [part=error]').waitFor();
    await say('Delete my account');
    await see('phrase', '.pending [name=phrase]');
    await say('What is on my calendar?');
    await see('install', card('install'));
    await accept('install');
    await see('oauth', card('connect'));
    const [popup] = await Promise.all([context.waitForEvent('page'), accept('connect')]);
    await popup.getByRole('button', { name: 'Allow' }).waitFor();
    await popup.evaluate(() => void setTimeout(() => document.querySelector('button').click()));
    await at('.last.done [part~=connect]').waitFor();
    await say('How many points do I have?');
    await see('key', '.pending [name=apiKey]');
    await at('[name=apiKey]').fill('k-1');
    await accept('connect');
    await at('.last.done [part~=connect]').waitFor();
    await say('Anything else?');
    await see('error', '.last [part=error] button');

    await menu('person');
    await see('waiting', '[part=handoff]');
    const id = await page.evaluate(() => document.querySelector('foyer-chat').visit.chat.conversationId);
    await conversations.takeOver(id, { operator: 'Day shift' });
    await conversations.post(id, { text: 'Hello, I have your order open. How can I help?' });
    await at('[part=header]:has-text("Day shift")').waitFor();
    await see('operator', '[part~=operator]:has-text("How can I help?")');
    await conversations.handBack(id);
    await page.locator('[part=header]:has-text("Day shift")').waitFor({ state: 'detached' });

    await menu('history');
    await see('conversations', '.entry');
    await at('.b-back').click();
    await menu('apps');
    await see('apps', '.agents li');
    // Two connections and one install.
    for (const left of [2, 1, 0]) {
      await page.locator('.agents button').first().click();
      await page.locator('.agents button').nth(left).waitFor({ state: 'detached' });
    }
    await at('.blank').waitFor();
    await at('.b-back').click();
    site.proxy.cut();
    await at('p.banner').waitFor();
    await say('Are you there?');
    await see('offline', '.sending .state');
    site.proxy.mend();
  }

  return { tenant, calendar, walk, close: () => Promise.all([calendar.close(), points.close()]) };
}
