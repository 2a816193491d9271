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

/** `draw` gets a PDFKit document. */
export function pdfDrawn(draw) {
  const pdf = new PDFDocument();
  draw(pdf.font('Helvetica').fontSize(11));
  pdf.end();
  return buffer(pdf);
}

/** One page that shows the bytes `hex` in a font that is not embedded, and that names `cmap` as its encoding. */
export function pdfWithCMap(cmap, ordering, hex) {
  const content = `BT /L 12 Tf 20 150 Td (Terms) Tj /F 12 Tf 0 -40 Td <${hex}> Tj ET`;
  return Buffer.from(`%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R
  /Resources<</Font<</F 5 0 R/L<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length ${content.length}>> stream\n${content}\nendstream endobj
5 0 obj <</Type/Font/Subtype/Type0/BaseFont/Mincho/Encoding/${cmap}/DescendantFonts[6 0 R]>> endobj
6 0 obj <</Type/Font/Subtype/CIDFontType0/BaseFont/Mincho/FontDescriptor<</Type/FontDescriptor/FontName/Mincho/Flags 6>>
  /CIDSystemInfo<</Registry(Adobe)/Ordering(${ordering})/Supplement 2>>>> endobj
trailer <</Root 1 0 R>>
%%EOF`);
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
