import { expect } from 'chai';
import { downloadTranscript } from '../../widget/chat/download.js';
import { cards, message, parts } from './samples.js';
import { stage } from './stage.js';

describe('a downloaded transcript', () => {
  it('has the sources, and what each card showed and how it ended', async () => {
    const messages = [
      message([parts.sources, { type: 'text', id: 'text', text: 'Returns are free [1].' }]),
      message([
        { ...cards.confirm, status: 'accepted' },
        { ...cards.approval, status: 'declined', message: 'Too late' },
      ]),
    ];
    const { click } = HTMLAnchorElement.prototype;
    const saved = new Promise((resolve) => {
      HTMLAnchorElement.prototype.click = function () {
        resolve(fetch(this.href));
      };
    });
    await downloadTranscript({ messages }, stage().view).finally(() =>
      Object.assign(HTMLAnchorElement.prototype, { click }),
    );
    const text = await (await saved).text();
    expect(text).to.contain(
      'Returns are free [1].\nSources:\n  [1] Returns and refunds\n    https://shop.example/returns\n',
    );
    expect(text).to.contain(
      '[Confirmed] Cancel order A-1042\n  The order has not shipped, so you get a full refund.\n  Items: Linen',
    );
    expect(text).to.contain('[Declined] Refund order A-1042\n  Refund: $480.00\n  Support team: Too late');
  });
});
