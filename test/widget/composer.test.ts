import { expect } from 'chai';
import { html } from 'lit';
import { parts } from './samples.js';
import { drawn, fill, press, stage } from './stage.js';

const session = { maxMessageChars: 20, attachments: { maxBytes: 1024 } };

async function show({ busy = false, ...options } = {}) {
  const it = stage(options);
  await it.show(html`<foyer-composer .view=${it.view} .session=${session} .busy=${busy}></foyer-composer>`);
  const box = it.$('textarea');
  const enter = (fields) => {
    box.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', ...fields }));
    return drawn();
  };
  const paste = (...files) => {
    const clipboardData = new DataTransfer();
    for (const file of files) clipboardData.items.add(file);
    box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    return drawn();
  };
  return { ...it, box, enter, paste, sent: () => it.asked.filter(([name]) => name === 'send') };
}

describe('the composer', () => {
  it('sends on a plain Enter only', async () => {
    const { box, enter, sent } = await show();
    await enter();
    await fill(box, 'にほん');
    for (const fields of [{ isComposing: true }, { keyCode: 229 }, { shiftKey: true }]) await enter(fields);
    expect(sent()).to.eql([]);
    await enter();
    expect([sent().map(([, text]) => text), box.value]).to.eql([['にほん'], '']);
  });

  it('keeps a message that is too long, and says the limit', async () => {
    const { box, enter, sent, text } = await show();
    await fill(box, 'x'.repeat(21));
    await enter();
    expect([sent().length, box.value.length]).to.eql([0, 21]);
    expect(text()).to.contain('The limit is 20 characters');
  });

  it('offers Stop during a turn, until something is typed', async () => {
    const { box, button, asked } = await show({ busy: true });
    await press(button('Stop'));
    expect(asked).to.eql([['stop']]);
    await fill(box, 'and also');
    expect(button('Stop')).to.equal(undefined);
  });

  it('sends a pasted file once it has uploaded', async () => {
    const upload = Promise.withResolvers();
    const { paste, enter, sent } = await show({ replies: { upload: () => upload.promise } });
    await paste(new File(['text'], 'receipt.pdf'));
    await enter();
    expect(sent()).to.eql([]);
    upload.resolve(parts.file);
    await drawn();
    await enter();
    expect(sent()[0][2].files).to.eql([parts.file]);
  });

  it('names a file that is too large or unreadable', async () => {
    const { paste, warnings, $ } = await show({
      replies: { upload: () => Promise.reject({ code: 'invalid_document' }) },
    });
    await paste(new File(['x'.repeat(1025)], 'big.txt'), new File(['x'], 'odd.pdf'));
    expect(warnings).to.eql([
      'big.txt is larger than 1 kB.',
      'odd.pdf could not be read. Try an image, a PDF or a text file.',
    ]);
    expect($('.uploads')).to.equal(null);
  });
});
