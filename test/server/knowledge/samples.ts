import { buffer } from 'node:stream/consumers';
import { deflateSync } from 'node:zlib';
import PDFDocument from 'pdfkit';

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

/** `lines` are `[font size, text]`. With none, the page is one picture, like a scan. */
export function pdfOf(lines, options = {}) {
  const pdf = new PDFDocument(options);
  for (const [size, text] of lines) pdf.fontSize(size).text(text).moveDown();
  if (lines.length === 0) pdf.image(PNG, 0, 0, { width: 500 });
  pdf.end();
  return buffer(pdf);
}

/** A PDF of a few kilobytes whose one page unpacks to `megabytes` of spaces. */
export function pdfBomb(megabytes) {
  const stream = deflateSync(deflateSync(Buffer.alloc(megabytes * 2 ** 20, ' '), { level: 1 }));
  return Buffer.concat([
    Buffer.from(`%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>> endobj
4 0 obj <</Filter[/FlateDecode/FlateDecode]/Length ${stream.length}>> stream\n`),
    stream,
    Buffer.from('\nendstream endobj\ntrailer <</Root 1 0 R>>\n%%EOF'),
  ]);
}
