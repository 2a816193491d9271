import { expect, test } from 'vitest';
import { readHtml } from '../../../server/knowledge/reading/html/page.js';

const RULE = '| --- | --- | --- |';
const HEAD = '<tr><th>Zone<th>Service<th>Price';

test.each([
  [
    'a cell that spans rows',
    `${HEAD}<tr><th rowspan=2>Islands</th><td>Standard</td><td>9</td></tr><tr><td>Express</td><td>19</td></tr>`,
    ['| Zone | Service | Price |', RULE, '| Islands | Standard | 9 |', '| Islands | Express | 19 |'],
  ],
  [
    'spans in the middle, across, and past their group',
    `<tfoot><tr><td colspan=2>All<td>28<thead>${HEAD}<tbody><tr><td>A<td rowspan=0>Post<td rowspan=9>9<tr><td>B`,
    ['| Zone | Service | Price |', RULE, '| A | Post | 9 |', '| B | Post | 9 |', '| All | All | 28 |'],
  ],
  [
    'stacked headers',
    '<caption>Rates</caption><tr><th rowspan=2>Zone<th colspan=2>Price<tr><th>Net<th>Gross<tr><td>EU<td><td>12',
    ['Rates', '', '| Zone | Price / Net | Price / Gross |', RULE, '| EU | | 12 |'],
  ],
  [
    'groups of rows',
    `${HEAD}<tr><th colspan=3>Summer<tr><td>EU<td>Air<td>9<tr><th colspan=3>Winter<tr><td>EU<td>Air<td>12`,
    [
      'Summer',
      '',
      '| Zone | Service | Price |',
      RULE,
      '| EU | Air | 9 |',
      '',
      'Winter',
      '',
      '| Zone | Service | Price |',
      RULE,
      '| EU | Air | 12 |',
    ],
  ],
  [
    'headings, pictures, bars and a table in its cells',
    `<tr class=header><td><th><h3>Pro</h3><th>A|B<tr><td hidden>x<td>Export<td><img alt=Yes>
      <td><table><tr><th>Size<th>Cost<tr><td>S<td>1<tr><td>M<td>2</table>`,
    ['| | Pro | A\\|B |', RULE, '| Export | Yes | Size: S, Cost: 1; Size: M, Cost: 2 |'],
  ],
  [
    'a header in plain cells',
    '<tr><td>Zone<td>Service<td>Price<tr><td>EU<td>Air<td>9',
    ['| Zone | Service | Price |', RULE, '| EU | Air | 9 |'],
  ],
  [
    'a header with a gap',
    '<tr><th>Zone<th>Price<td><tr><td>EU<td>Free<td>Buy',
    ['| Zone | Price | |', RULE, '| EU | Free | Buy |'],
  ],
  [
    'weights as its plain header',
    '<tr><td>Zone<td>1 kg<td>5 kg<tr><td>EU<td>$4<td>$9',
    ['| Zone | 1 kg | 5 kg |', RULE, '| EU | $4 | $9 |'],
  ],
  ['names beside values', '<tr><th>Colour<td>Red<tr><th>Weight<td>2 kg', ['| Colour | Red |', '| Weight | 2 kg |']],
  [
    'only layout',
    `<tr><td>Acme<td><p>Rates</p><table>${HEAD}<tr><td>EU<td>Air<td>9</table>`,
    ['Acme', '', 'Rates', '', '| Zone | Service | Price |', RULE, '| EU | Air | 9 |'],
  ],
])('a table with %s', (_, rows, lines) => {
  expect(readHtml(`<table>${rows}</table>`).text).toBe(lines.join('\n'));
});

test.each([
  ['Mug <del>$12</del> $8', 'Mug ~~$12~~ $8'],
  ['<s>Was <b>$12</b></s> <span style="TEXT-DECORATION: red line-through">$10</span>', '~~Was $12 $10~~'],
  ['<p><strike>One<p>Two</strike> three', '~~One~~\n\n~~Two~~ three'],
  ['<style>.sale b{text-decoration-line:line-through}</style><p class=sale><b>9</b> 5<p><b>7</b>', '~~9~~ 5\n\n7'],
  ['<table><tr><td>A<td>B</tr>Stray</table>', 'Stray\n\n| A | B |'],
  ['10<sup>3</sup> l of CO<sub>2</sub> by the 1<sup>st</sup>, 2<sup>n</sup>', '10³ l of CO₂ by the 1st, 2^n'],
  [
    '<ol start=4><li>A<li hidden>X<li>B<ol type=a><li>C<li>D</ol><li value=9>E</ol>',
    '4. A\n5. B\n   a. C\n   b. D\n9. E',
  ],
  ['<ol reversed style="list-style:upper-roman" start=4><li>A<li>B</ol>', 'IV. A\nIII. B'],
  ['<dl><dt>Weight<dd>2 kg<dt>Colours:<dd>Red<dd>Blue</dl>', 'Weight: 2 kg\n\nColours: Red\nBlue'],
  [
    '<h2>FAQ</h2><details><summary>Gifts?</summary>Yes.</details>Call us.',
    '## FAQ\n\n###### Gifts?\n\nYes.\n\n## FAQ\n\nCall us.',
  ],
  ['Press <button>Save</button> or <img alt="the disk"><img src=a.png>', 'Press Save or the disk'],
  ['Size <select><option>S<option>M</select> <input type=hidden value=x><input value=2>', 'Size S / M 2'],
  ['<ruby>返<rt>へん</rt>品<rp>(</rp><rt>ぴん</rt></ruby> Rück&shy;gabe', '返品(へんぴん) Rückgabe'],
  ['<div style="display:flex"><span>2</span><span>19</span></div>', '2 19'],
  ['<p># of items</p><pre>a\n  # b\n```</pre><h2>C#</h2>', '\\# of items\n\n````\na\n  # b\n```\n````\n\n## C#'],
  [
    '<p>A<p hidden>B<p style="display:none">C<p style="visibility:hidden">D<dialog>E</dialog><template>F</template>',
    'A',
  ],
  [
    '<style>.a{display:none}@media(min-width:48em){.wide{display:block}}@media print{p{display:none}}</style><p class=a>A<p class="a wide">B',
    'B',
  ],
  ['<a href="#more">More</a><p>A<div id=more hidden>B</div><div role=tabpanel hidden>C</div>', 'More\n\nA\n\nB\n\nC'],
  ['<style>.a{display:none}.open .a{display:block}</style><p>Q<p class=a>A', 'Q\n\nA'],
  ['<b>Order</b> # 5', 'Order # 5'],
  ['<main hidden>Old</main><main>New</main>', 'New'],
  ['<p>A<aside>Sale items cannot be sent back.</aside>', 'A\n\nSale items cannot be sent back.'],
  [
    '<div class=card><div class=header>Lunch</div><ul class=menu><li>Soup of the day with bread, $6</ul></div>',
    'Lunch\n\n- Soup of the day with bread, $6',
  ],
  ['<p>A</p><iframe srcdoc="<p>B">No frames</iframe>', 'A\n\nB'],
])('%s', (html, text) => {
  expect(readHtml(html).text).toBe(text);
});

test('a page whose script draws a part of it says so', () => {
  expect(readHtml('<h1>Prices</h1><p>All include tax.<div id=app></div><script src=a.js></script>')).toMatchObject({
    text: '# Prices\n\nAll include tax.',
    warnings: [expect.stringContaining('script')],
  });
  expect(readHtml('<h1>Prices</h1><p>All include tax.<script src=a.js></script>').warnings).toEqual([]);
});
