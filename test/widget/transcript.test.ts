import { expect } from 'chai';
import { html } from 'lit';
import { NewsReader } from '../../widget/chat/news.js';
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
