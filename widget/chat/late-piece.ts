import type { CSSResult } from 'lit';
import { Piece } from './view.js';

/** A piece that is fetched on first use. It brings its styles to the panel's shadow root. */
export abstract class LatePiece extends Piece {
  protected abstract readonly ownStyles: CSSResult;

  override connectedCallback(): void {
    super.connectedCallback();
    const { adoptedStyleSheets: sheets } = this.getRootNode() as ShadowRoot;
    const { styleSheet } = this.ownStyles;
    if (styleSheet && !sheets.includes(styleSheet)) sheets.push(styleSheet);
  }
}
