import { expect, onTestFinished, test } from 'vitest';
import { say } from '../support/foyer.js';
import { LONG } from '../support/long.js';
import { startDesk } from './console-desk.js';

test.runIf(LONG)('staff open a figure of the overview, and answer a gap', { timeout: 300_000 }, async () => {
  const desk = await startDesk();
  onTestFinished(desk.close);
  const tenant = await desk.tenant({
    defaults: { llm: { model: 'offline/keywords' } },
    agents: { help: { description: 'Help', rag: { namespace: 'help' } } },
    handoff: { enabled: true },
  });
  const api = desk.foyer.tenant(tenant);
  await api.knowledge.put('help', { id: 'returns', text: 'Returns are free for thirty days.' });
  const ask = async (...texts) => {
    const chat = await desk.stage.server.chat(tenant);
    for (const text of texts) await say(chat, text);
    return chat;
  };
  await ask('Are returns free?', 'Thanks!');
  await ask('Do you gift wrap <b>it</b>?');
  const { conversationId } = await ask('Do you gift wrap?', 'I want to talk to a human');
  await api.conversations.post(conversationId, { text: 'We gift wrap anything for €3.', author: 'Ana' });

  const { page, go, link, button, field, shown, audit } = await desk.staff(tenant, 'overview');
  await shown('1 of 3 that ended');
  await audit();
  const figure = link('Help, Unanswered: 1');
  expect(await figure.evaluate((it) => getComputedStyle(it).textDecorationLine)).toBe('underline');
  await figure.click();
  await shown('Do you gift wrap <b>it</b>?');
  expect(await page.locator('console-conversations tbody tr').count()).toBe(1);
  await go('overview');
  const chart = page.getByRole('img', { name: 'Outcomes by day, as a chart' });
  for (const key of ['ArrowLeft', 'Enter']) await chart.press(key);
  await expect.poll(() => page.locator('console-conversations tbody tr').count(), { timeout: 30_000 }).toBe(3);

  await go('gaps');
  await shown('Staff replied to 1');
  await audit();
  await link(/gift wrap/).click();
  await button('Add to knowledge').click();
  await page.locator('.field .problem').getByText('must not be empty').waitFor();
  await button('Use in the answer').click();
  await page.reload();
  await expect.poll(() => field('Answer').inputValue(), { timeout: 30_000 }).toBe('We gift wrap anything for €3.');
  await button('Add to knowledge').click();
  await shown('2 of 2 questions now find it');
  await audit();
  expect(desk.faults).toEqual([]);
});
