import { afterAll, beforeAll, expect, it } from 'vitest';
import { type Stage, startStage } from '../../support/stage.js';
import { ONE_AGENT } from './pair.js';

let stage: Stage;
beforeAll(async () => {
  stage = await startStage();
});
afterAll(() => stage.server.close());

it("gives a tenant's appearance to its own pages, and not to another tenant's", async () => {
  const [acme] = [
    await stage.tenant({ origins: ['https://acme.example'] }),
    await stage.tenant({ origins: ['https://rival.example'] }),
  ];
  const status = async (tenant: string, origin: string) =>
    (await fetch(`${stage.server.url}/tenants/${tenant}/appearance`, { headers: { origin } })).status;
  expect(await status(acme, 'https://acme.example')).toBe(200);
  expect(await status(acme, 'https://rival.example')).toBe(403);
  expect(await status('nobody', 'https://acme.example')).toBe(404);
});

it('gives a file to its owner, and neither to another customer nor to the same user id of another tenant', async () => {
  const config = { ...ONE_AGENT, attachments: { enabled: true } };
  const kim = await stage.chat(config, { user: { id: 'kim' } });
  const strangers = [
    await stage.server.chat(stage.lastTenant, { user: { id: 'lee' } }),
    await stage.chat(config, { user: { id: 'kim' } }),
  ];
  const file = await kim.upload(new Blob(['My receipt']), 'receipt.txt');
  const url = await kim.fileUrl(file.id);
  expect(await (await fetch(url)).text()).toBe('My receipt');
  for (const stranger of strangers) {
    expect((await fetch(await stranger.fileUrl(file.id))).status).toBe(404);
    await expect(stranger.send('look', { files: [file] })).rejects.toMatchObject({ code: 'not_found' });
  }
  const ticket = url.slice(url.lastIndexOf('/') + 1);
  const asSignIn = await fetch(`${stage.server.url}/connect/start`, {
    method: 'POST',
    body: new URLSearchParams({ ticket }),
  });
  expect([asSignIn.ok, asSignIn.headers.get('set-cookie')]).toEqual([false, null]);
});
