import { expect } from 'chai';
import { styles } from '../../widget/chat/styles/styles.js';
import { createLauncher } from '../../widget/loader/launcher.js';
import { drawn } from './stage.js';

const source = styles.map(({ cssText }) => cssText).join('\n');

describe('for Safari', () => {
  it('tests for the very sum that chooses the text on the accent', () => {
    const [, condition, sum] = /@supports (.*)\{[^}]*?(clamp\([^;]*\));/.exec(source);
    expect(condition).to.contain(sum);
  });

  it("leaves the launcher's icon white where that sum is not understood", () => {
    const { host, button, draw } = createLauncher();
    draw({ options: { accent: '#ffe600' } }, { label: 'Open chat' });
    document.body.append(host);
    expect(getComputedStyle(button).color).to.contain('0 0 0');
    button.style.setProperty('--v', 'unknown()');
    expect(getComputedStyle(button).color).to.equal('rgb(255, 255, 255)');
    host.remove();
  });

  it('chooses that text in script where the sum is not supported', async () => {
    const { supports } = CSS;
    CSS.supports = (property, value) => !value.startsWith('color(from') && supports(property, value);
    const chosen = [];
    for (const accent of ['#ffe600', 'navy', 'hsl(120 100% 75%)']) {
      const chat = Object.assign(document.createElement('foyer-chat'), { accent, start: () => undefined });
      document.body.append(chat);
      const colour = () => chat.shadowRoot.querySelector('.root')?.style.getPropertyValue('--on-accent');
      while (!colour()) await drawn();
      chosen.push(colour());
      chat.remove();
    }
    CSS.supports = supports;
    expect(chosen).to.eql(['#000', '#fff', '#000']);
  });

  it('writes every user-select with its prefix too', () => {
    const count = (pattern) => source.match(pattern).length;
    expect(count(/-webkit-user-select: none/g)).to.equal(count(/ user-select: none/g));
  });
});
