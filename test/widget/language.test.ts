import { expect } from 'chai';
import { createLanguage, explain, loadStrings, validLocale } from '../../widget/chat/language.js';
import { imageRule } from '../../widget/chat/view.js';
import en from '../../widget/locales/en.js';
import late from '../../widget/locales/en-late.js';
import { locales } from '../../widget/locales/locales.js';

const marks = (strings) =>
  Object.fromEntries(Object.entries(strings).map(([key, text]) => [key, (text.match(/\{\w+\}/g) ?? []).sort()]));

describe('languages', () => {
  for (const code of Object.keys(locales)) {
    it(`${code} has every string, with the same values to fill in`, async () => {
      expect(marks(await loadStrings(code))).to.eql(marks({ ...en, ...late }));
    });
  }

  it('runs right to left only where the strings do', async () => {
    expect(createLanguage('ar-EG', await loadStrings('ar-EG'))).to.include({ lang: 'ar-EG', dir: 'rtl' });
    expect(createLanguage('fa', await loadStrings('fa'))).to.include({ lang: 'en', dir: 'ltr' });
    expect(createLanguage('fa', undefined, [{ fa: { send: 'ارسال' } }])).to.include({ lang: 'fa', dir: 'rtl' });
  });

  it("lets the page override the tenant, a locale override '*', and both reword the server", () => {
    const tenant = { '*': { send: 'Go', stop: 'Halt', 'error.blocked': 'No' }, de: { send: 'Los' } };
    const { t, reword } = createLanguage('de-AT', undefined, [tenant, { '*': { stop: 'Aus', Refund: 'Erstattung' } }]);
    expect([t('send'), t('stop'), explain(t, 'blocked')]).to.eql(['Los', 'Aus', 'No']);
    expect(['Refund', 'send', 'constructor'].map(reword)).to.eql(['Erstattung', 'send', 'constructor']);
  });

  it('takes whatever a page calls its language', () => {
    expect(['pt_br', '{{ lang }}', 'iw'].map(validLocale)).to.eql(['pt-BR', 'en', 'he']);
  });
});

describe('images', () => {
  it("come only from the server and the tenant's hosts", () => {
    const allowed = imageRule('https://acme.example/chat', ['cdn.example', '*.img.example']);
    const yes = ['https://acme.example/chat/a.png', 'https://cdn.example/a', 'https://eu.img.example/a'];
    const no = [
      'https://acme.example/logout',
      'https://notcdn.example/a',
      'https://cdn.example@other.example/',
      'https://notimg.example/',
    ];
    expect([...yes, ...no].filter((address) => allowed(new URL(address)))).to.eql(yes);
  });
});
