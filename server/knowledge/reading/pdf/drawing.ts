import { getResolvedPDFJS } from 'unpdf';
import type { PdfPage } from './page.js';

const MAX_RULE_THICKNESS = 2.5;

/** A level line, in points from the top left of the page as it is shown. */
export interface Rule {
  left: number;
  right: number;
  y: number;
}

export interface Drawing {
  rules: Rule[];
  shapes: number;
  /** Text in a font that fails to load leaves no other trace. */
  hasBrokenFont: boolean;
  /** How much of the page its pictures cover, from 0 to about 1. */
  pictureShare: number;
}

/** What a page draws besides text. */
export async function drawingOf(page: PdfPage): Promise<Drawing> {
  const { OPS, Util } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: 0 });
  const { transform, width, height } = page.getViewport({ scale: 1 });
  const pictures: number[] = [OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject];
  const drawing: Drawing = { rules: [], shapes: 0, hasBrokenFont: false, pictureShare: 0 };
  const saved: number[][] = [];
  const fonts = new Set<string>();
  let matrix = transform;
  fnArray.forEach((operator, at) => {
    const values = argsArray[at];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push(matrix);
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) matrix = saved.pop() ?? transform;
    else if (operator === OPS.transform) matrix = Util.transform(matrix, values);
    else if (operator === OPS.paintFormXObjectBegin && values[0]) matrix = Util.transform(matrix, values[0]);
    else if (operator === OPS.setFont) fonts.add(values[0]);
    else if (pictures.includes(operator)) {
      const [a = 0, b = 0, c = 0, d = 0] = matrix;
      drawing.pictureShare += Math.abs(a * d - b * c) / (width * height);
    } else if (operator === OPS.constructPath && values[0] !== OPS.endPath && values[2]) {
      drawing.shapes += 1;
      const { left, right, top, bottom } = boxOf(values[2], matrix);
      if (bottom - top < MAX_RULE_THICKNESS) drawing.rules.push({ left, right, y: (top + bottom) / 2 });
    }
  });
  // In place of such a font stands its error.
  drawing.hasBrokenFont = [...fonts].some(
    (id) => page.commonObjs.has(id) && typeof page.commonObjs.get(id) === 'string',
  );
  return drawing;
}

/** Where two opposite corners end up. */
export function boxOf(
  [x1 = 0, y1 = 0, x2 = 0, y2 = 0]: number[],
  [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0]: number[],
): Record<'left' | 'right' | 'top' | 'bottom', number> {
  const xs = [a * x1 + c * y1 + e, a * x2 + c * y2 + e];
  const ys = [b * x1 + d * y1 + f, b * x2 + d * y2 + f];
  return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
}
