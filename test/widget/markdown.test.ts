import { executeServerCommand } from '@web/test-runner-commands';
import { expect } from 'chai';
import { Markdown } from '../../widget/markdown/markdown.js';
import { safeUrl } from '../../widget/markdown/safe-url.js';

const options = { imageAllowed: (url) => url.pathname === '/allowed.png', copyLabel: 'Copy', copiedLabel: 'Copied' };

function draw(text, { step = text.length, done = true, each = (_target) => {} } = {}) {
  const target = document.createElement('div');
  const markdown = new Markdown(target, options);
  for (let end = step; end < text.length; end += step) {
    markdown.update(text.slice(0, end), false);
    each(target);
  }
  markdown.update(text, done);
  each(target);
  return target;
}
const html = (target) =>
  target.innerHTML.replace(/ (target="_blank"|rel="noopener noreferrer"|tabindex="0"|dir="ltr"|type="button")/g, '');
const code = (text) => `<div class="code"><pre><code>${text}</code></pre><button class="copy">Copy</button></div>`;
const table = (head, body) =>
  `<div class="table"><table><thead><tr>${head}</tr></thead><tbody><tr>${body}</tr></tbody></table></div>`;

describe('Markdown', () => {
  const cases = {
    'a\nb\r\n\r\nc': '<p>a<br>b</p><p>c</p>',
    '**b** *i* _u_ ~~d~~ ***x***':
      '<p><strong>b</strong> <em>i</em> <em>u</em> <del>d</del> <strong><em>x</em></strong></p>',
    '**a *b***, *c **d** e*': '<p><strong>a <em>b</em></strong>, <em>c <strong>d</strong> e</em></p>',
    '**a** and **b**': '<p><strong>a</strong> and <strong>b</strong></p>',
    '订单**已取消。**谢谢': '<p>订单<strong>已取消。</strong>谢谢</p>',
    '`a*b*` ``x`y`` \\*z\\* &amp;': '<p><code>a*b*</code> <code>x`y</code> *z* &amp;</p>',
    '# One\ntext\n### Three\n---': '<h3>One</h3><p>text</p><h4>Three</h4><hr>',
    '- a\n  - b\n- [x] c\n\nd': '<ul><li><p>a</p><ul><li><p>b</p></li></ul></li><li><p>☑ c</p></li></ul><p>d</p>',
    '3. a\n\n4. b\n  - c': '<ol start="3"><li><p>a</p></li><li><p>b</p><ul><li><p>c</p></li></ul></li></ol>',
    '> a\n> - b\n\nc': '<blockquote><p>a</p><ul><li><p>b</p></li></ul></blockquote><p>c</p>',
    '```js\n<b>\n\n\t**x**\n```\nafter': `${code('&lt;b&gt;\n\n\t**x**')}<p>after</p>`,
    '1. run\n   ```\n   npm i\n   ```\n2. go': `<ol><li><p>run</p>${code('npm i')}</li><li><p>go</p></li></ol>`,
    '````\n```\n````': code('```'),
    '```\nnever closed': code('never closed'),
    'x\n| A | B |\n|---|--:|\n| **1** | a\\|b |\ny': `<p>x</p>${table('<th>A</th><th align="right">B</th>', '<td><strong>1</strong></td><td align="right">a|b</td>')}<p>y</p>`,
    'A | B\n- | -\n1 | 2<br>3': table('<th>A</th><th>B</th>', '<td>1</td><td>2<br>3</td>'),
    '[a **b**](https://x.example/p_(1) "t")': '<p><a href="https://x.example/p_(1)">a <strong>b</strong></a></p>',
    '(see https://x.example/a_b_c).': '<p>(see <a href="https://x.example/a_b_c">https://x.example/a_b_c</a>).</p>',
    '[https://a.example](https://b.example)': '<p><a href="https://b.example/">https://a.example</a></p>',
    '<mailto:a@x.example> [call](tel:+1555)':
      '<p><a href="mailto:a@x.example">mailto:a@x.example</a> <a href="tel:+1555">call</a></p>',
    'See [1] and [2][3, 4].': '<p>See <sup>[1]</sup> and <sup>[2]</sup><sup>[3, 4]</sup>.</p>',
    '[1](https://x.example/) `[2]`': '<p><a href="https://x.example/">1</a> <code>[2]</code></p>',
    '![map](https://x.example/m.png)': '<p><a href="https://x.example/m.png">map</a></p>',
  };
  for (const [text, expected] of Object.entries(cases)) {
    it(`draws ${JSON.stringify(text)}, whole or a character at a time`, () => {
      expect(html(draw(text))).to.equal(expected);
      expect(html(draw(text, { step: 1 }))).to.equal(expected);
    });
  }

  const literal = [
    'items[1] and [a] and [1a]',
    '$42.00 and $5',
    'order_id_x',
    'a < b > c',
    '2*3*4 and 2 * 3',
    'C:\\temp',
    '#1042',
    '**open',
    'a ` b',
    '| a',
    '-5 °C',
    '3.14',
    '~5 to ~7',
    'AT&T',
    '42',
    '😀😀😀😀😀😀',
  ];
  for (const text of literal) {
    it(`leaves ${text} as written`, () => {
      for (const step of [1, text.length]) {
        const target = draw(text, { step });
        expect(target.textContent).to.equal(text);
        expect(target.querySelectorAll('*').length).to.equal(1);
      }
    });
  }

  it('ends the same however the text is split', async () => {
    const pieces = [
      '*',
      '**',
      '_',
      '`',
      '```',
      '~~',
      '[',
      ']',
      '](',
      ')',
      '!',
      '\n',
      '\n',
      ' ',
      ' ',
      '- ',
      '1. ',
      '> ',
      '# ',
      '|',
      '-|-',
      'a',
      'word',
      '\\',
      '<br>',
      '&lt;',
      'https://x.example',
    ];
    let seed = 1;
    const next = (below) => {
      seed = (seed * 48271) % 2147483647;
      return seed % below;
    };
    const runs = (await executeServerCommand('is-long')) ? 3000 : 600;
    for (let run = 0; run < runs; run++) {
      const text = Array.from({ length: 1 + next(20) }, () => pieces[next(pieces.length)]).join('');
      expect(html(draw(text, { step: 1 + next(3) })), JSON.stringify(text)).to.equal(html(draw(text)));
    }
  });

  it('runs nothing and loads nothing from hostile text, at any point of the stream', () => {
    const hostile = [
      '<img src=x onerror="window.ran=1"><script>window.ran=1</script><svg onload=ran=1><a href="javascript:ran=1">x</a>',
      '[a](javascript:ran=1) [b](JaVaScRiPt:ran(1)) [c](\u0001javascript:ran=1) [d](data:text/html,x) <javascript:ran=1>',
      '[e](//remote.example) [f](https://x.example/"onclick="ran=1) ![g](https://remote.example/pixel.png) ![h](data:image/png,x)',
      '| <iframe src=x> |\n|-|\n| [![i](https://remote.example/i.png)](vbscript:x) |\n```"><style>\n</code><img src=x>',
    ].join('\n\n');
    const each = (target) => {
      for (const element of target.querySelectorAll('*')) {
        expect(element.localName).to.match(/^(p|span|a|div|table|thead|tbody|tr|th|td|pre|code|button)$/);
        for (const name of element.getAttributeNames())
          expect(name).to.match(/^(href|target|rel|class|tabindex|dir|type)$/);
        if (element.localName === 'a')
          expect(`${element.protocol} ${element.target} ${element.rel}`).to.equal('https: _blank noopener noreferrer');
      }
    };
    expect(draw(hostile, { step: 1, each }).textContent).to.contain('<script>window.ran=1</script>');
  });

  it('makes an allowed image once, with its whole address', () => {
    const images = new Set();
    const each = (target) => images.add(target.querySelector('img'));
    const target = draw(`![Mug](${location.origin}/allowed.png) and more`, { step: 1, each });
    expect([...images]).to.have.members([null, target.querySelector('img[alt=Mug]')]);
  });

  it('hides marks and half-written addresses while they stream', () => {
    expect(draw('It is **nearly', { done: false }).querySelector('strong').textContent).to.equal('nearly');
    expect(draw('See [the guide](https://x.exa', { done: false }).textContent).to.equal('See the guide');
    expect(draw('Sizes\n\n| A | B |\n|--', { done: false }).textContent).to.equal('Sizes');
  });

  for (const [name, unit] of Object.entries({
    paragraphs: 'Some **bold** text.\n\n',
    'one line': 'Some **bold** [1] text. ',
    'a list': '- an `item`\n',
  })) {
    it(`touches as few nodes at the end of ${name} as at the start`, () => {
      const target = document.createElement('div');
      const markdown = new Markdown(target, options);
      const observer = new MutationObserver(() => {});
      observer.observe(target, { childList: true, subtree: true, characterData: true });
      const changes = [];
      for (let count = 1; count <= 800; count++) {
        markdown.update(unit.repeat(count), false);
        changes.push(observer.takeRecords().length);
      }
      expect(changes[799]).to.be.within(1, changes[2]);
    });
  }

  it('starts again when the text is replaced, or goes on after its end', () => {
    const target = document.createElement('div');
    const markdown = new Markdown(target, options);
    markdown.update('First try', false);
    markdown.update('Second **t', true);
    markdown.update('Second **try**', true);
    expect(html(target)).to.equal('<p>Second <strong>try</strong></p>');
  });

  it('keeps the numbers, lines and rows of blocks that are drawn in groups', () => {
    const lines = Array.from({ length: 100 }, (_, at) => `line ${at}`);
    const [list, rows] = [lines.map((line) => `1. ${line}`), lines.map((line) => `| ${line} |`)];
    const text = [...list, '', '```', ...lines, '```', '| Head |', '| - |', ...rows].join('\n');
    const target = draw(text, { step: 7 });
    const texts = (selector) => [...target.querySelectorAll(selector)].map(({ textContent }) => textContent);
    expect(html(target)).to.equal(html(draw(text)));
    expect([...target.querySelectorAll('ol')].map(({ start }) => start)).to.eql([1, 41, 81]);
    expect([texts('li'), texts('td'), texts('code')]).to.eql([lines, lines, [lines.join('\n')]]);
    expect(texts('th')).to.eql(['Head', 'Head', 'Head']);
    document.body.append(target);
    expect(target.querySelector('pre').offsetHeight).to.equal(target.querySelector('code div').offsetHeight * 2.5);
    target.remove();
  });

  const long = {
    sentences: 'It is **late. Very late.** See [the list. All of it](https://x.example) at 3.14 now. '.repeat(200),
    'Chinese sentences': '订单已经发货了。'.repeat(1500),
    lines: 'One more line\n'.repeat(900),
    'nested items': `- Top\n${'  1. One more item\n'.repeat(700)}`,
    'quoted paragraphs': '> One more thought\n>\n'.repeat(600),
    'rows in an item': `- Top\n  | A |\n  | - |\n${'  | One more row |\n'.repeat(700)}`,
  };
  for (const [name, text] of Object.entries(long)) {
    it(`keeps the block that grows small in a long run of ${name}, however it streams`, () => {
      const target = draw(text);
      for (const step of [7, 80]) expect(html(draw(text, { step }))).to.equal(html(target));
      const sizes = [...target.querySelectorAll('p, ol, table, .group')].map(({ textContent }) => textContent.length);
      expect(Math.max(...sizes)).to.be.below(2200);
      expect(target.querySelectorAll('.group').length).to.be.above(3);
    });
  }

  it('splits a long paragraph only after a sentence, outside its marks, and loses no character', () => {
    const target = draw(long.sentences, { step: 7 });
    for (const { textContent } of target.querySelectorAll('p')) expect(textContent).to.match(/now\. ?$/);
    expect(target.textContent).to.equal('It is late. Very late. See the list. All of it at 3.14 now. '.repeat(200));
    expect(target.querySelectorAll('strong, a').length).to.equal(400);
  });

  it('numbers a long nested list straight through', () => {
    const lists = [...draw(long['nested items']).querySelectorAll('li ol')];
    expect(lists.slice(0, 3).map(({ start }) => start)).to.eql([1, 41, 81]);
    expect(lists.at(-1).start + lists.at(-1).childElementCount - 1).to.equal(700);
  });

  it('survives absurd nesting', () => {
    expect(draw(`${'> '.repeat(5000)}deep`).querySelectorAll('blockquote').length).to.equal(12);
    expect(draw(`${'[*_'.repeat(3000)}end`).textContent).to.contain('end');
  });

  it('copies a code block and says so', async () => {
    let copied;
    navigator.clipboard.writeText = async (text) => {
      copied = text;
    };
    const button = draw('```\none\ntwo\n```').querySelector('button');
    const changed = new Promise((resolve) => new MutationObserver(resolve).observe(button, { childList: true }));
    button.click();
    await changed;
    delete navigator.clipboard.writeText;
    expect([copied, button.textContent]).to.eql(['one\ntwo', 'Copied']);
  });
});

describe('safeUrl', () => {
  it('takes only absolute web, mail and phone addresses', () => {
    expect(safeUrl('https://x.example/a').href).to.equal('https://x.example/a');
    for (const text of ['java\nscript:1', 'blob:https://x.example/1', '/a', '', 'https://bank.example@x.example']) {
      expect(safeUrl(text), text).to.equal(undefined);
    }
  });
});
