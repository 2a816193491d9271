import { pageStyles } from './styles/pages.js';
import { Piece } from './view.js';

/** A page of the menu. It brings its styles to the panel's shadow root. */
export class MenuPage extends Piece {
  override connectedCallback(): void {
    super.connectedCallback();
    const { adoptedStyleSheets: sheets } = this.getRootNode() as ShadowRoot;
    const { styleSheet } = pageStyles;
    if (styleSheet && !sheets.includes(styleSheet)) sheets.push(styleSheet);
  }
}
