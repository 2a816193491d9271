import { expect } from 'chai';
import { html } from 'lit';
import { cards, message } from './samples.js';
import { fill, press, stage } from './stage.js';

const ID = '9007199254740993';

async function show(part) {
  const it = stage();
  await it.show(html`<foyer-message .view=${it.view} .message=${message([part])} .last=${true}></foyer-message>`);
  return it;
}

describe('a number too long for JavaScript', () => {
  it('leaves a form with the digits that were typed', async () => {
    const fields = [
      { name: 'id', label: 'Id', type: 'integer', required: true },
      { name: 'lines', label: 'Lines', type: 'json', required: true },
    ];
    const { asked, button, $ } = await show({ ...cards.form, fields });
    await fill($('input'), ID);
    await fill($('textarea'), `[{"id":${ID},"count":2}]`);
    await press(button('Continue'));
    expect(asked[0][2].values).to.eql({ id: ID, lines: [{ id: ID, count: 2 }] });
  });

  it('is formatted on a result card without being rounded', async () => {
    const view = { kind: 'record', fields: [{ label: 'Points', value: ID, format: 'number' }] };
    const { text } = await show({ type: 'result', id: 'result', tool: 'look', view });
    expect(text()).to.contain('9,007,199,254,740,993');
  });
});
