import { expect } from 'chai';
import { html } from 'lit';
import { message } from './samples.js';
import { drawn, fill, press, stage } from './stage.js';

describe("a rating's comment box", () => {
  for (const [typed, stays] of [
    ['', false],
    ['Too slow', true],
  ]) {
    it(`${stays ? 'stays if it holds text' : 'closes if it is empty'} when the conversation goes on`, async () => {
      const { $, show, view, button } = stage();
      const reply = message([{ type: 'text', id: 'text', text: 'Hello' }]);
      const draw = (last) => show(html`<foyer-message .view=${view} .message=${reply} .last=${last}></foyer-message>`);
      await draw(true);
      await drawn();
      await press(button('Helpful'));
      await fill($('input'), typed);
      await draw(false);
      expect(!!$('input')).to.equal(stays);
    });
  }
});
