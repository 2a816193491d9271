import { expect } from 'chai';
import { html } from 'lit';
import { Backfill } from '../../widget/chat/backfill.js';
import { NewsReader } from '../../widget/chat/news.js';
import { rehearse } from '../../widget/chat/rehearsal.js';
import { cards, message } from './samples.js';
import { drawn, press, stage } from './stage.js';

const text = (words) => ({ type: 'text', id: 'text', text: words });
const range = (from, to) =>
  Array.from({ length: to - from }, (_, at) =>
    message([text(`Message ${from + at}`)], { id: `m${from + at}`, position: from + at }),
  );
const streamed = (lines) =>
  message([text('A line.\n\n'.repeat(lines))], { id: 'reply', position: 99, status: 'working' });

async function show(first, hasOlder = false) {
  const it = stage();
  it.panel.style.cssText = 'display: flex; height: 400px';
  const update = (messages) =>
    it.show(html`<foyer-transcript .view=${it.view} .messages=${messages} .hasOlder=${hasOlder}></foyer-transcript>`);
  await update(first);
  const scroller = it.$('.scroller');
  return { ...it, update, scroller, below: () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight };
}

describe('the transcript', () => {
  it('follows a reply until the customer scrolls up, and again on request', async () => {
    const history = range(0, 20);
    const { update, scroller, below, button } = await show(history);
    await update([...history, streamed(10)]);
    expect(below()).to.be.below(2);
    scroller.scrollTop = 500;
    await update([...history, streamed(20)]);
    await update([...history, { ...streamed(30), status: 'done' }]);
    expect(scroller.scrollTop).to.equal(500);
    await press(button('Go to the latest message'));
    await update([...history, streamed(40)]);
    expect(below()).to.be.below(2);
  });

  it('goes on following when it shrinks and grows again within one frame', async () => {
    const { update, below, $ } = await show(range(0, 22));
    void update(range(0, 20));
    await $('foyer-transcript').updateComplete;
    // Reading a size lays the page out, which pulls the scroll position up.
    expect(below()).to.be.below(2);
    await update(range(0, 25));
    expect(below()).to.be.below(2);
  });

  it('draws only the message that changed, and keeps its earlier nodes', async () => {
    const history = range(0, 5);
    const { update, panel } = await show([...history, streamed(3)]);
    const redrawn = [];
    for (const element of panel.querySelectorAll('foyer-message')) {
      element.addController({ hostUpdated: () => redrawn.push(element.message.id) });
    }
    const paragraph = panel.querySelector('.working p');
    await update([...history, streamed(4)]);
    expect([redrawn, paragraph.isConnected]).to.eql([['reply'], true]);
  });

  it('asks for an earlier page near the top, and keeps what is being read in place', async () => {
    const latest = range(40, 80);
    const { update, scroller, asked, $ } = await show(latest, true);
    expect(asked).to.eql([]);
    scroller.scrollTop = 100;
    await drawn();
    expect(asked[0]).to.eql(['loadOlder']);
    const reading = $('foyer-message');
    const { top } = reading.getBoundingClientRect();
    await update([...range(0, 40), ...latest]);
    expect(reading.getBoundingClientRect().top).to.be.closeTo(top, 1);
  });

  it('has no style that makes a new message restyle the earlier ones', () => {
    const selectors = stage().shadow.adoptedStyleSheets.flatMap(({ cssRules }) =>
      [...cssRules].map((rule) => rule.selectorText),
    );
    expect(selectors).to.include('.thread');
    expect(selectors.filter((selector) => /~| (li|button|i|p|div) \+ /.test(selector))).to.eql([]);
  });

  it('is rehearsed with every kind of block, and no frame shows it', async () => {
    const { panel, view, asked } = stage();
    const met = new Set();
    new MutationObserver(() => {
      for (const { localName } of panel.querySelectorAll('*')) met.add(localName);
    }).observe(panel, { childList: true, subtree: true });
    let over = false;
    rehearse(Object.assign(panel, { view })).then(() => {
      over = true;
    });
    while (!over) {
      await new Promise(requestAnimationFrame);
      expect(panel.childElementCount).to.equal(0);
    }
    expect([...met]).to.include.members(['strong', 'a', 'li', 'h3', 'pre', 'td']);
    expect(asked).to.eql([]);
  });

  it('is not rehearsed while a conversation is loading', async () => {
    const { panel, view } = stage();
    const loading = Promise.withResolvers();
    let changes = 0;
    new MutationObserver(() => changes++).observe(panel, { childList: true });
    const rehearsed = rehearse(Object.assign(panel, { view, chat: { ready: () => loading.promise } }));
    await drawn();
    await drawn();
    expect(changes).to.equal(0);
    loading.resolve();
    await rehearsed;
    expect(changes).to.be.above(0);
  });
});

describe('history', () => {
  /** The number of messages drawn at each step, until all are. */
  async function steps(backfill, all) {
    const counts = [backfill.take(all).length];
    while (counts.at(-1) < all.length) {
      expect(backfill.take(all)).to.eql(all.slice(-counts.at(-1)));
      await backfill.asked();
      counts.push(backfill.take(all).length);
    }
    return counts;
  }
  function start() {
    let redraw;
    const asked = () =>
      new Promise((resolve) => {
        redraw = resolve;
      });
    return Object.assign(new Backfill(() => redraw?.()), { asked });
  }

  it('is drawn from its newest end, a screenful a frame, and so is an earlier page', async () => {
    const backfill = start();
    const all = range(0, 40);
    expect(await steps(backfill, all.slice(20))).to.eql([9, 18, 20]);
    await backfill.asked();
    expect(await steps(backfill, all)).to.eql([29, 38, 40]);
  });

  it('begins with one reply where that fills the screen', async () => {
    expect(await steps(start(), [...range(0, 5), streamed(100)])).to.eql([1, 6]);
  });

  it('never holds back a new message, or another conversation', () => {
    const backfill = start();
    backfill.take(range(0, 40));
    expect(backfill.take(range(0, 41)).map(({ id }) => id)).to.eql(range(31, 41).map(({ id }) => id));
    expect(backfill.take(range(50, 52)).length).to.equal(2);
    expect(backfill.take([])).to.eql([]);
  });
});

describe('news', () => {
  it('is a finished reply, once, and never history or an earlier page', () => {
    const reader = new NewsReader();
    const read = (messages) => reader.read({ conversationId: 'c', messages });
    const none = { messages: [], cards: [], parts: [] };
    const done = { ...streamed(2), status: 'done' };
    expect(read(range(5, 9))).to.eql(none);
    expect(read([...range(0, 9), streamed(1)])).to.eql(none);
    expect(read([done])).to.eql({ ...none, messages: [done], parts: done.parts });
    expect(read([{ ...done, feedback: { rating: 'up' } }])).to.eql(none);
  });

  it('includes the answer to a card that was already waiting', () => {
    const reader = new NewsReader();
    const accepted = { ...cards.confirm, status: 'accepted' };
    reader.read({ conversationId: 'c', messages: [message([cards.confirm], { status: 'waiting' })] });
    const news = reader.read({ conversationId: 'c', messages: [message([accepted, text('Done')])] });
    expect([news.cards, news.parts]).to.eql([[accepted], [text('Done')]]);
  });
});
