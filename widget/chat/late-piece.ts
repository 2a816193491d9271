import type { CSSResult } from 'lit';
import late from '../locales/en-late.js';
import { outlines } from './icons.js';
import { lateOutlines } from './late-icons.js';
import { Piece } from './view.js';

Object.assign(outlines, lateOutlines);

/** A piece that is fetched after the chat. It brings its English, its icons, and its styles for the panel's shadow root. */
export abstract class LatePiece extends Piece {
  protected abstract readonly ownStyles: CSSResult;

  override connectedCallback(): void {
    super.connectedCallback();
    const { adoptedStyleSheets: sheets } = this.getRootNode() as ShadowRoot;
    const { styleSheet } = this.ownStyles;
    if (styleSheet && !sheets.includes(styleSheet)) sheets.push(styleSheet);
  }

  /** Through the view, since a chat that was fetched at a second attempt may be another copy than the one that this imports. */
  protected override willUpdate(): void {
    Object.assign(this.view.english, late);
  }
}
