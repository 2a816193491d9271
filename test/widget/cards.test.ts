import { expect } from 'chai';
import { html } from 'lit';
import { cards, message, parts } from './samples.js';
import { drawn, fill, press, stage } from './stage.js';

async function show(part, options) {
  const it = stage(options);
  const update = (next) =>
    it.show(html`<foyer-message .view=${it.view} .message=${message([next])} .last=${true}></foyer-message>`);
  await update(part);
  return { ...it, update };
}

describe('an approval card', () => {
  it('can only be withdrawn, and not by the double click that confirmed', async () => {
    const { asked, button, shadow } = await show(cards.approval);
    expect(shadow.querySelectorAll('button')).to.have.length(1);
    button('Withdraw').dispatchEvent(new MouseEvent('click', { detail: 2 }));
    await drawn();
    expect(asked).to.eql([]);
    await press(button('Withdraw'));
    expect(asked).to.eql([['answer', 'approval', { accept: false }]]);
  });
});

describe('a confirm card', () => {
  it('sends one answer however often it is pressed', async () => {
    const { asked, button } = await show(cards.confirm, { replies: { answer: () => new Promise(() => {}) } });
    for (const label of ['Confirm', 'Confirm', 'Not now']) await press(button(label));
    expect(asked).to.eql([['answer', 'confirm', { accept: true }]]);
  });

  it('waits for its phrase', async () => {
    const { asked, button, $ } = await show(cards.phrase);
    await fill($('input'), 'DELET');
    await press(button('Confirm'));
    expect(asked).to.eql([]);
    await fill($('input'), 'Delete ');
    await press(button('Confirm'));
    expect(asked).to.eql([['answer', 'phrase', { accept: true, values: { phrase: 'DELETE' } }]]);
  });

  it('shrinks to a line that keeps the focus', async () => {
    const { button, update, shadow, $ } = await show(cards.confirm);
    await press(button('Confirm'));
    await update({ ...cards.confirm, status: 'accepted' });
    expect($('.resolved').offsetHeight).to.be.below(50);
    expect(shadow.activeElement.textContent).to.contain('Confirmed');
  });

  it('shows markup in its fields as text', async () => {
    const markup = '<img src=x onerror=alert(1)>';
    const { $, text } = await show({
      ...cards.confirm,
      title: markup,
      description: markup,
      rows: [{ label: markup, value: markup }],
    });
    expect($('img')).to.equal(null);
    expect(text().split(markup)).to.have.length(5);
  });
});

describe('a form card', () => {
  it('says so when a field that came filled was emptied', async () => {
    const fields = [{ name: 'tip', label: 'Tip', type: 'number', required: false, value: 5 }];
    const { asked, button, $ } = await show({ ...cards.form, fields });
    await fill($('[type=number]'), '');
    await press(button('Continue'));
    expect(asked[0][2].values).to.eql({ tip: null });
  });

  it('sends typed values, and leaves out what is empty', async () => {
    const { asked, button, $ } = await show(cards.form);
    await press(button('Continue'));
    expect(asked).to.eql([]);
    await fill($('[type=date]'), '2030-05-04');
    $('select').selectedIndex = 2;
    await press(button('Continue'));
    expect(asked[0][2].values).to.eql({ day: '2030-05-04', slot: 14, call: false });
  });

  it('reads lists, choices, times and JSON, and points at JSON that is broken', async () => {
    const { asked, button, panel, $, text } = await show(cards.longForm);
    const [guests, layout] = panel.querySelectorAll('textarea');
    await fill($('[type=datetime-local]'), '2030-05-04T18:30');
    await fill(guests, 'One\n\n Two ');
    await fill(layout, '{');
    await press(button('Continue'));
    expect([asked.length, layout.ariaInvalid]).to.eql([0, 'true']);
    expect(text()).to.contain('Please check this value.');
    await fill(layout, '{"rows":2}');
    await press(button('Continue'));
    const { at, ...rest } = asked[0][2].values;
    expect(rest).to.eql({ extras: ['tea'], guests: ['One', 'Two'], submit: { rows: 2 } });
    expect(at).to.match(/^2030-05-04T18:30:00[+-]\d\d:\d\d$/);
    expect(Date.parse(at)).to.equal(new Date(2030, 4, 4, 18, 30).getTime());
  });

  it('keeps what was typed when its message arrives again', async () => {
    const { update, $ } = await show(cards.form);
    await fill($('[type=number]'), '3');
    await update(structuredClone(cards.form));
    expect($('[type=number]').value).to.equal('3');
  });
});

describe('a connect card', () => {
  const open = window.open;
  afterEach(() => {
    window.open = open;
  });

  it('sends an API key from a masked field', async () => {
    const { asked, button, $ } = await show(cards.apiKey);
    await fill($('[type=password]'), ' key-1 ');
    await press(button('Connect'));
    expect(asked).to.eql([['answer', 'apiKey', { accept: true, values: { apiKey: 'key-1' } }]]);
  });

  it('offers a retry when the window is blocked, and spends no ticket', async () => {
    window.open = () => null;
    const { asked, button, text } = await show(cards.oauth);
    await press(button('Sign in to Daybook'));
    expect(text()).to.contain('blocked the sign-in window').and.to.contain('Try again');
    expect(asked).to.eql([]);
  });

  it('closes the window and says so when no ticket comes', async () => {
    const popup = { closed: false, close: () => Object.assign(popup, { closed: true }) };
    window.open = () => popup;
    const { button, text } = await show(cards.oauth, {
      replies: { connectTicket: () => Promise.reject(new Error('no')) },
    });
    await press(button('Sign in to Daybook'));
    expect(popup.closed).to.equal(true);
    expect(text()).to.contain('The sign-in did not work.');
  });

  it('says when access was denied', async () => {
    window.open = () => ({ closed: false });
    const { asked, button, text, update } = await show(cards.oauth, {
      replies: { connectTicket: () => new Promise(() => {}) },
    });
    await press(button('Sign in to Daybook'));
    expect(text()).to.contain('Finish signing in');
    asked.find(([name]) => name === 'on')[2]({ cardId: 'oauth', reason: 'denied' });
    await update(cards.oauth);
    expect(text()).to.contain('Access was not granted.');
  });
});

describe('a result', () => {
  it('formats money and dates for the locale', async () => {
    const { text } = await show(parts.record, { locale: 'de-DE' });
    expect(text()).to.contain('124,00').and.to.contain('04.03.2026');
  });

  it('shows a value that does not fit its format as it came', async () => {
    const fields = [
      { label: 'A', value: 'soon', format: 'date' },
      { label: 'B', value: 5, format: 'money', currency: 'points' },
    ];
    const { panel } = await show({ ...parts.record, view: { kind: 'record', fields } });
    expect([...panel.querySelectorAll('dd')].map((cell) => cell.textContent)).to.eql(['soon', '5']);
  });

  it('links to an image from a host that is not allowed, and to no script', async () => {
    const { $, update } = await show(parts.image);
    expect([$('img'), $('a').href]).to.eql([null, parts.image.view.url]);
    await update({ ...parts.link, view: { kind: 'link', title: 'Go', url: 'javascript:alert(1)' } });
    expect($('a')).to.equal(null);
  });

  it("is drawn by the site's own element for that tool", async () => {
    customElements.define('order-map', class extends HTMLElement {});
    const { $ } = await show(parts.record, { results: { record: 'order-map' } });
    expect([$('order-map').view, $('.result')]).to.eql([parts.record.view, null]);
  });
});

describe('answered cards in a row', () => {
  it('join up when the second is answered after both were drawn', async () => {
    const { show, view, panel } = stage();
    const row = (status) => [
      { ...cards.confirm, status: 'accepted' },
      { ...cards.phrase, status },
    ];
    for (const status of ['pending', 'accepted'])
      await show(html`<foyer-message .view=${view} .message=${message(row(status))} .last=${true}></foyer-message>`);
    const [first, second] = [...panel.querySelectorAll('.resolved')].map((box) => box.getBoundingClientRect());
    expect(second.top).to.be.at.most(first.bottom);
  });
});

it("gives a form's one-line fields no handle to resize them by", async () => {
  const { panel } = await show(cards.longForm);
  expect([...new Set([...panel.querySelectorAll('input')].map((box) => getComputedStyle(box).resize))]).to.eql([
    'none',
  ]);
});
