import { randomBytes } from 'node:crypto';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { imageForModel } from '../../../server/conversations/files/scale-image.js';
import { startFoyer } from '../../support/foyer.js';
import { startAnthropic } from '../../support/stand-ins/anthropic.js';

const plain = (width, height, background = 'red') => sharp({ create: { width, height, channels: 4, background } });
const opened = ({ base64 }) => sharp(Buffer.from(base64, 'base64'));
let claude, server;

beforeAll(async () => {
  claude = await startAnthropic();
  server = await startFoyer({ providers: { anthropic: claude.provider } });
});
afterAll(() => Promise.all([server.close(), claude.close()]));

it('shows the model a heavy photo and a long screenshot, scaled down', async () => {
  const raw = { width: 1300, height: 1100, channels: 3 };
  const photo = await sharp(randomBytes(1300 * 1100 * 3), { raw })
    .png({ compressionLevel: 0 })
    .toBuffer();
  expect(photo.length).toBeGreaterThan(4_000_000);
  const config = { attachments: { enabled: true }, agents: { help: { description: 'Help' } } };
  const chat = await server.chat(await server.tenant(config));
  const screenshot = await plain(450, 9000).png().toBuffer();
  const files = [];
  for (const bytes of [photo, screenshot]) files.push(await chat.upload(new Blob([bytes]), 'picture.png'));
  await chat.send('What is this?', { files });
  await chat.idle();

  const sources = claude.requests[0].body.messages[0].content.flatMap(({ source }) => source ?? []);
  expect(Math.max(...sources.map(({ data }) => data.length))).toBeLessThan(1_500_000);
  const [first, second] = await Promise.all(sources.map(({ data }) => opened({ base64: data }).metadata()));
  expect(first.width / first.height).toBeCloseTo(13 / 11, 2);
  expect(second).toMatchObject({ width: 100, height: 2000 });
});

it('turns a photo upright, and puts white behind what was transparent', async () => {
  const sideways = await plain(40, 20).jpeg().withMetadata({ orientation: 6 }).toBuffer();
  expect(await opened(await imageForModel(sideways, 'image/jpeg')).metadata()).toMatchObject({ width: 20, height: 40 });
  const clear = await imageForModel(await plain(8, 8, '#0000').webp().toBuffer(), 'image/webp');
  expect([clear.mediaType, (await opened(clear).raw().toBuffer())[0]]).toEqual(['image/jpeg', 255]);
});

it('leaves a small image as it is, and a damaged one to the provider unless it is too large', async () => {
  const small = await plain(8, 8).png().toBuffer();
  const damaged = small.subarray(0, 20);
  for (const bytes of [small, damaged]) {
    expect(await imageForModel(bytes, 'image/png')).toEqual({
      mediaType: 'image/png',
      base64: bytes.toString('base64'),
    });
  }
  expect(await imageForModel(Buffer.concat([damaged, Buffer.alloc(4_000_000)]), 'image/png')).toBeUndefined();
});
