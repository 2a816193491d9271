import { type Html, html } from '../html.js';
import type { Product } from './catalogue.js';

const CREAM = '#fbf5e9';
const TERN = 'M2 9c6-2 11 0 14 6 2-7 7-11 14-11-5 3-8 8-9 14l7 3-8 1c-3 3-8 4-13 6 2-3 4-5 5-7C11 15 8 11 2 9z';

export const LOGO = html`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" aria-hidden="true"><path d="${TERN}" fill="currentColor"/></svg>`;

export const ICON = html`<svg xmlns="http://www.w3.org/2000/svg" viewBox="-8 -8 48 48"><circle cx="16" cy="16" r="24" fill="#17594f"/><path d="${TERN}" fill="${CREAM}"/></svg>`;

const SHAPES: Record<Product['shape'], (product: Product) => Html> = {
  bag: ({ colour, name }) => html`
    <path d="M58 34h84l7 132q0 8-8 8H59q-8 0-8-8z" fill="${colour}"/>
    <path d="M130 34h12l7 132q0 8-8 8h-7z" opacity=".14"/><path d="M58 34h7l-5 140q-9 0-9-8z" fill="#fff" opacity=".12"/>
    <rect x="56" y="24" width="88" height="14" rx="2" fill="${colour}"/><path d="M56 35h88v3H56z" opacity=".2"/>
    <path d="${TERN}" transform="translate(83 52)" fill="${CREAM}"/>
    <rect x="67" y="94" width="62" height="60" rx="3" fill="${CREAM}"/>
    <g text-anchor="middle" font-family="Georgia,serif" font-size="11.5" fill="#26302e">
      <text x="98" y="113">${name.split(' ')[0]}</text><text x="98" y="126">${name.split(' ')[1]}</text></g>
    <path d="M74 140q6-6 12 0t12 0 12 0 12 0" fill="none" stroke="${colour}" stroke-width="2" stroke-linecap="round"/>`,
  kettle: ({ colour }) => html`
    <path d="M70 158c-34 0-22-36-28-58q-3-12-18-10" fill="none" stroke="${colour}" stroke-width="7" stroke-linecap="round"/>
    <path d="M128 96h28" stroke="${colour}" stroke-width="7"/><path d="m158 95 16 50" stroke="#b9824f" stroke-width="14" stroke-linecap="round"/>
    <path d="M80 82h50l17 84q1 8-7 8H70q-8 0-7-8z" fill="${colour}"/><path d="M86 88h7l-12 78h-9z" fill="#fff" opacity=".16"/>
    <rect x="82" y="76" width="46" height="7" rx="3" fill="#526363"/><path d="M97 60h16l-3 16h-10z" fill="#b9824f"/>`,
  dripper: ({ colour }) => html`
    <path d="M76 106h48l16 56q2 12-10 12H70q-12 0-10-12z" fill="#fff" fill-opacity=".55" stroke="#8fa3a1" stroke-width="2"/>
    <path d="M70 138h60l7 25q1 8-8 8H71q-9 0-8-8z" fill="#5a3420"/><path d="M100 112v6m0 6v4" stroke="#5a3420" stroke-width="3" stroke-linecap="round"/>
    <path d="m56 36 44 6 44-6-8 16H64z" fill="${CREAM}"/><path d="M58 48h84l-27 50H85z" fill="${colour}"/>
    <path d="m78 56 14 36m8-36v36m22-36-14 36" stroke="#000" opacity=".12" stroke-width="3" stroke-linecap="round"/>
    <rect x="68" y="97" width="64" height="8" rx="4" fill="${colour}"/>`,
  mug: ({ colour }) => html`
    <path d="M82 72c-10-14 10-18 0-34m24 34c-10-14 10-18 0-34" fill="none" stroke="#8fa3a1" opacity=".6" stroke-width="4" stroke-linecap="round"/>
    <path d="M132 104c38-6 38 48 0 46" fill="none" stroke="${colour}" stroke-width="11"/>
    <path d="M52 90h84v68q0 16-16 16H68q-16 0-16-16z" fill="#e3cfae"/><path d="M52 90h84v60q-20 10-42 3t-42 1z" fill="${colour}"/>
    <ellipse cx="94" cy="90" rx="42" ry="8" fill="#a9cdc4"/><ellipse cx="94" cy="91" rx="36" ry="5" fill="#5a3420"/>
    <path d="${TERN}" transform="translate(78 110)" fill="${CREAM}"/>`,
};

/** A product's picture, for a page or as a file of its own. */
export function artOf(product: Product): Html {
  return html`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 200" aria-hidden="true">
    <ellipse cx="100" cy="175" rx="62" ry="5" opacity=".13"/>${SHAPES[product.shape](product)}</svg>`;
}
