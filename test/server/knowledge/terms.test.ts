import { expect, test } from 'vitest';
import { terms } from '../../../server/platform/text/terms.js';

test.each([
  ['Orders ordered', 'order order'],
  ['shipping shipped boxes policies', 'ship ship box policy'],
  ['cancelled changes booking', 'cancel change book'],
  ['Größe café', 'GROSSE cafe'],
  ['İSTANBUL ılık', 'istanbul ILIK'],
  ['ΟΔΟΣ', 'οδός'],
  ['đổi trả', 'doi tra'],
  ['أَحْمَد ١٢٣', 'احمد 123'],
  ['доставка', 'доставки'],
  ['ＡＢＣ ﬁle Ver\u00adsand', 'abc file versand'],
])('"%s" has the terms of "%s"', (one, other) => {
  expect(terms(one)).toEqual(terms(other));
  expect(terms(one)).toHaveLength(other.split(' ').length);
});

test.each([
  ['我想取消订单', '取消'],
  ['注文をキャンセルしたい', '注文'],
  ['ฉันต้องการยกเลิกคำสั่งซื้อ', 'ยกเลิก'],
  ['मुझे किताब चाहिए', 'किताब'],
])('finds the words in "%s"', (text, word) => {
  expect(terms(text)).toContain(word);
});

test('keeps codes whole and short words apart', () => {
  expect(terms('SKU12345678, is it red?')).toEqual(['sku12345678', 'is', 'it', 'red']);
});
