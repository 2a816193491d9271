import { expect, test } from 'vitest';
import {
  admitsIgnorance,
  closingIn,
  remarkIn,
  withoutAskingForPerson,
} from '../../../server/management/insights/outcomes/wording.js';

test('a remark is told from a request', () => {
  const remarks = {
    thanks: [
      'Thanks a lot!',
      'ok great, that worked',
      '👍',
      'Merci beaucoup',
      'شكراً جزيلاً',
      'ありがとうございました',
      '好的，谢谢',
      'Hi, thanks Ana',
      'Perfect, thank you, that is exactly what I needed to know!',
    ],
    pleasantry: [
      'Hi there',
      'No thanks',
      'Thanks anyway',
      'no that is everything',
      'Nein danke',
      '¡Hola! ¿Qué tal?',
      'שלום',
      'what else can you help me with',
      '...',
    ],
    complaint: ['That didn’t help', 'thanks for nothing', '👎', 'Ça ne m’aide pas'],
    undefined: [
      'Thanks, and gift wrap?',
      'Great Britain delivery',
      'hello, refund',
      'Thanks but it’s broken',
      '退货',
      '12345',
      'Hola, ¿envíos?',
      'Super Mario',
      'Is it sorted?',
    ],
  };
  for (const [kind, texts] of Object.entries(remarks))
    for (const text of texts) expect.soft(String(remarkIn(text)), text).toBe(kind);
});

test('a new request closes nothing, however polite the reply', () => {
  for (const [text, reply] of [
    ['thanks, do you gift wrap', 'You’re welcome! Ask in the shop.'],
    ['Thanks. I will need an invoice', 'Write to our office.'],
    ['gift wrapping', 'Ask in the shop. Have a nice day!'],
  ])
    expect.soft(closingIn(text, reply), text).toBeUndefined();
});

test('asking for a person is taken out of a message, and nothing else is', () => {
  const bare = [
    'Can I get a real person please?',
    'agent',
    'Je veux parler à un conseiller',
    '转人工',
    '担当者と話したいです',
    'Quiero hablar con una persona',
  ];
  for (const text of bare) expect.soft(withoutAskingForPerson(text), text).toBe('');
  for (const text of [
    'I need a support contract',
    'I want to talk to someone about a refund',
    'Is the price per person?',
  ])
    expect.soft(withoutAskingForPerson(text)).toBe(text);
  expect(withoutAskingForPerson('My parcel is damaged, let me speak to a human')).toBe('My parcel is damaged');
});

test('only a reply’s opening says that it has no answer', () => {
  for (const reply of [
    'I’m sorry. I don’t have any information on that.',
    'Dazu habe ich leider keine Informationen.',
    '申し訳ありません。情報がありません。',
  ])
    expect.soft(admitsIgnorance(reply), reply).toBe(true);
  for (const reply of [
    'It is on the back of your card [1]. If you can’t find it, call us.',
    'If you can’t find your receipt, we can look it up [1].',
    'Yes [1]. If you don’t know your size, see the chart.',
    'I’m not sure which order you mean.',
  ])
    expect.soft(admitsIgnorance(reply), reply).toBe(false);
});
