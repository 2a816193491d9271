import { expect } from 'chai';
import { chooseOnAccent } from '../../widget/chat/on-accent.js';
import { styles } from '../../widget/chat/styles/styles.js';
import { createLauncher } from '../../widget/loader/launcher.js';
import { stage } from './stage.js';

const source = styles.map(({ cssText }) => cssText).join('\n');

describe('for Safari', () => {
  it('tests for the very sum that chooses the text on the accent', () => {
    const launcher = [...createLauncher().host.shadowRoot.adoptedStyleSheets[0].cssRules].map(({ cssText }) => cssText);
    for (const css of [source, launcher.join('\n')]) {
      const [, condition, sum] = /@supports (.*)\{[^}]*?(clamp\([^;]*\));/.exec(css);
      expect(condition).to.contain(sum);
    }
  });

  it('chooses that text in script where the sum is not supported', () => {
    const { supports } = CSS;
    CSS.supports = () => false;
    const chosen = ['#ffe600', 'navy', 'hsl(120 100% 75%)'].map((accent) => {
      const root = stage({ accent }).shadow.querySelector('.root');
      chooseOnAccent(root);
      return root.style.getPropertyValue('--on-accent');
    });
    CSS.supports = supports;
    expect(chosen).to.eql(['#000', '#fff', '#000']);
  });

  it('writes every user-select with its prefix too', () => {
    const count = (pattern) => source.match(pattern).length;
    expect(count(/-webkit-user-select: none/g)).to.equal(count(/ user-select: none/g));
  });
});
