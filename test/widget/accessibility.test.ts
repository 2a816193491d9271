import 'axe-core/axe.min.js';
import { emulateMedia } from '@web/test-runner-commands';
import { expect } from 'chai';
import { html } from 'lit';
import { cards, message, parts } from './samples.js';
import { press, stage } from './stage.js';

async function violations(host, runOnly = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa']) {
  const found = await axe.run(host, { runOnly, resultTypes: ['violations'] });
  return found.violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}

async function showMessage(messageParts, options) {
  const it = stage(options);
  const messages = [
    message([{ type: 'text', id: 't', text: 'Hello' }, parts.file], { role: 'user' }),
    message(messageParts),
  ];
  await it.show(
    messages.map((one) => html`<foyer-message .view=${it.view} .message=${one} .last=${true}></foyer-message>`),
  );
  for (const details of it.panel.querySelectorAll('details')) details.open = true;
  return it;
}

describe('axe', () => {
  // WebKit's driver cannot emulate it, so that browser starts with it.
  before(() => matchMedia('(prefers-reduced-motion)').matches || emulateMedia({ reducedMotion: 'reduce' }));

  for (const scheme of ['light', 'dark']) {
    for (const status of ['pending', 'accepted', 'declined', 'superseded', 'expired']) {
      it(`finds nothing in any ${status} card, ${scheme}`, async () => {
        const all = Object.values(cards).map((card) => ({ ...card, status }));
        const { host, panel } = await showMessage(all, { scheme });
        expect(panel.querySelectorAll('[part~=card]')).to.have.length(all.length);
        expect(await violations(host)).to.eql([]);
      });
    }

    it(`finds nothing in results, activity, sources and errors, ${scheme}`, async () => {
      expect(await violations((await showMessage(Object.values(parts), { scheme })).host)).to.eql([]);
    });

    it(`finds nothing in a refused form, ${scheme}`, async () => {
      const answer = () =>
        Promise.reject({ code: 'invalid_answer', problems: [{ path: 'guests', message: 'is too short' }] });
      const { host, button, text } = await showMessage([cards.longForm], { scheme, replies: { answer } });
      await press(button('Continue'));
      expect(text()).to.contain('Is too short');
      expect(await violations(host)).to.eql([]);
    });

    for (const accent of ['#ffe600', 'white', 'black', '#777', 'hsl(0 100% 50%)']) {
      it(`can read text on the accent ${accent}, ${scheme}`, async () => {
        const { host } = await showMessage([cards.confirm, parts.record, parts.actions], { scheme, accent });
        expect(await violations(host, ['color-contrast', 'link-in-text-block'])).to.eql([]);
      });
    }
  }

  it('does measure text on the accent', async () => {
    const { host, $ } = await showMessage([cards.confirm], { accent: '#ffe600' });
    const { passes } = await axe.run(host, { runOnly: ['color-contrast'], elementRef: true });
    expect(passes[0].nodes.map(({ element }) => element)).to.contain($('.bubble'));
  });

  it('does report text that is too faint', async () => {
    const { host, $ } = await showMessage([cards.confirm]);
    $('.description').style.color = '#ccc';
    expect((await violations(host)).join()).to.contain('color-contrast');
  });
});
