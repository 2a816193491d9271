import { expect } from 'chai';
import { html } from 'lit';
import { press, stage } from './stage.js';

const calendar = { agentId: 'calendar', name: 'Calendar', description: '', installed: true };

describe('connected apps', () => {
  it('recovers from a failed load, disconnects, uninstalls, and ends empty', async () => {
    const lists = [undefined, [{ ...calendar, connection: { provider: 'Daybook', scopes: [] } }], [calendar], []];
    const agents = () => lists.shift() ?? Promise.reject(new Error('down'));
    const { show, view, button, text, asked } = stage({ replies: { agents } });
    await show(html`<foyer-agents .view=${view}></foyer-agents>`);
    await press(button('Try again'));
    expect(text()).to.contain('Connected to Daybook');
    await press(button('Disconnect'));
    expect(text()).not.to.contain('Daybook');
    await press(button('Remove'));
    expect(text()).to.contain('No apps yet');
    expect(asked.filter(([name]) => name !== 'agents')).to.eql([
      ['disconnectAgent', 'calendar'],
      ['uninstallAgent', 'calendar'],
    ]);
  });
});
