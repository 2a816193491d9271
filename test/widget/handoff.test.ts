import { expect } from 'chai';
import { html } from 'lit';
import { message } from './samples.js';
import { fill, press, stage } from './stage.js';

async function show(handoff, messages = [], staffTyping = undefined) {
  const it = stage();
  const session = { handoff: true, maxMessageChars: 100 };
  const chat = {
    connection: 'online',
    conversationId: 'c',
    session,
    messages,
    handoff,
    staffTyping,
    ready: async () => {},
    agents: async () => [],
  };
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

  it('can be given up, for the assistant', async () => {
    const { button, asked } = await show({ status: 'requested' });
    await press(button('Go back to the assistant'));
    expect(asked).to.eql([['cancelHandoff']]);
  });

  it('says at night when the team is back, and takes a message with no address', async () => {
    const night = { status: 'missed', closed: true, backAt: new Date(Date.now() + 86_400_000).toISOString() };
    const { $, text, asked } = await show(night);
    expect(text()).to.match(/Our team is away.*Back: Tomorrow/s);
    await press($('[part=handoff] button'));
    expect(asked).to.eql([]);
    await fill($('[part=handoff] textarea'), 'Please call me');
    await press($('[part=handoff] button'));
    expect(asked).to.eql([['leaveMessage', 'Please call me', { email: undefined }]]);
    const after = await show({ ...night, backAt: new Date(0).toISOString(), messageLeft: true });
    expect(after.$('[part=handoff]').textContent.trim()).to.equal('Thanks. We will reply here.');
  });

  it('shows who is typing', async () => {
    const { $ } = await show({ status: 'active', operator: 'Ana' }, [], 'Ana');
    expect($('[part=typing]').ariaLabel).to.equal('Ana is typing…');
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
