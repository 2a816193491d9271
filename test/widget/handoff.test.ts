import { expect } from 'chai';
import { html } from 'lit';
import { message } from './samples.js';
import { press, stage } from './stage.js';

async function show(handoff, messages = []) {
  const it = stage();
  const session = { handoff: true, maxMessageChars: 100 };
  const chat = { connection: 'online', conversationId: 'c', session, messages, handoff, ready: async () => {} };
  await it.show(html`<foyer-panel .view=${it.view} .chat=${chat} .frame=${{ starters: [], draft: '' }}></foyer-panel>`);
  await press(it.button('More options'));
  return it;
}

describe('a hand-off', () => {
  it('is asked for once, and then shows the wait', async () => {
    const before = await show(undefined);
    await press(before.button('Talk to a person'));
    expect(before.asked).to.eql([['requestHandoff']]);
    const { text } = await show({ status: 'requested' });
    expect(text()).to.contain('Waiting for someone to join').and.not.to.contain('Talk to a person');
  });

  it('offers no retry while a person is awaited', async () => {
    const failed = message([{ type: 'error', id: 'error', code: 'model_failed', message: 'Failed', retry: true }]);
    const offered = async (handoff) => (await show(handoff, [failed])).$('[part~=error] button').checkVisibility();
    expect(await offered(undefined)).to.equal(true);
    expect(await offered({ status: 'requested' })).to.equal(false);
  });

  it('shows a reply from staff under their name, with no thumbs', async () => {
    const reply = message([{ type: 'text', id: 'text', text: 'How can I help?' }], {
      role: 'operator',
      author: 'Day shift',
    });
    const { $ } = await show({ status: 'active', operator: 'Day shift' }, [reply]);
    expect($('[part=header]').textContent).to.contain('You are talking to Day shift');
    expect($('[part~=operator]').textContent).to.match(/Day shift.*How can I help/s);
    expect($('foyer-feedback')).to.equal(null);
  });
});
