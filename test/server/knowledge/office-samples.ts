import JSZip from 'jszip';

// Word and Excel files, written part by part, so that no reader is tested against its own writer.

const OFFICE = 'http://schemas.openxmlformats.org/officeDocument/2006';
const PACKAGE = 'http://schemas.openxmlformats.org/package/2006';
const WORD = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:m="${OFFICE}/math"`;
const EXCEL = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="${OFFICE}/relationships"`;

export function zipOf(parts) {
  const zip = new JSZip();
  for (const [path, content] of Object.entries<string>(parts)) zip.file(path, content);
  return zip.generateAsync({ type: 'nodebuffer', compression: 'DEFLATE', compressionOptions: { level: 1 } });
}

function links(targets) {
  const link = ([type, target], at) =>
    `<Relationship Id="r${at}" Type="${OFFICE}/relationships/${type}" Target="${target}"/>`;
  return `<Relationships xmlns="${PACKAGE}/relationships">${targets.map(link).join('')}</Relationships>`;
}

function packageOf(main, type, parts) {
  const override = `<Override PartName="/${main}" ContentType="application/vnd.openxmlformats-officedocument.${type}.main+xml"/>`;
  return zipOf({
    '[Content_Types].xml': `<Types xmlns="${PACKAGE}/content-types">${override}</Types>`,
    '_rels/.rels': links([['officeDocument', main]]),
    ...parts,
  });
}

export const run = (text, look = '') => `<w:r><w:rPr>${look}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (content, properties = '') =>
  `<w:p><w:pPr>${properties}</w:pPr>${content.startsWith('<') ? content : run(content)}</w:p>`;

export function wordFile(body, { styles = '', numbering = '', footnotes = '' } = {}) {
  return packageOf('word/document.xml', 'wordprocessingml.document', {
    'word/document.xml': `<w:document ${WORD}><w:body>${body}</w:body></w:document>`,
    'word/styles.xml': `<w:styles ${WORD}>${styles}</w:styles>`,
    'word/numbering.xml': `<w:numbering ${WORD}>${numbering}</w:numbering>`,
    'word/footnotes.xml': `<w:footnotes ${WORD}>${footnotes}</w:footnotes>`,
  });
}

/** A cell is a value, or `{ value, format, bold, formula }`. A format is a pattern, or the number of a built-in one. */
export function workbook(sheets, settings = '') {
  const patterns: string[] = [];
  const styles = ['<xf numFmtId="0" fontId="0"/>'];
  const cellOf = (given, place) => {
    const { value, format = 0, bold, formula } = typeof given === 'object' ? (given ?? {}) : { value: given };
    const id = typeof format === 'number' ? format : 163 + patterns.push(format.replaceAll('"', '&quot;'));
    const start = `<c r="${place}" s="${styles.push(`<xf numFmtId="${id}" fontId="${bold ? 1 : 0}"/>`) - 1}"`;
    if (typeof value === 'string') return `${start} t="inlineStr"><is><t>${value}</t></is></c>`;
    return value === undefined && !formula
      ? `${start}/>`
      : `${start}>${formula ? `<f>${formula}</f>` : ''}<v>${value ?? ''}</v></c>`;
  };
  const sheetOf = ({ rows = [], hiddenRow, hiddenColumn, merges = [] }) => {
    const rowOf = (cells, at) =>
      `<row r="${at + 1}" hidden="${at + 1 === hiddenRow}">${cells.map((cell, column) => cellOf(cell, `${'ABCDEFGH'[column]}${at + 1}`)).join('')}</row>`;
    const columns = hiddenColumn ? `<cols><col min="${hiddenColumn}" max="${hiddenColumn}" hidden="1"/></cols>` : '';
    const merged = merges.map((range) => `<mergeCell ref="${range}"/>`).join('');
    return `<worksheet ${EXCEL}>${columns}<sheetData>${rows.map(rowOf).join('')}</sheetData><mergeCells>${merged}</mergeCells></worksheet>`;
  };
  const all = Object.entries<Record<string, never>>(sheets);
  const kindOf = ({ isChart }: Record<string, never>) => (isChart ? 'chartsheet' : 'worksheet');
  const tabs = all.map(
    ([name, { state = 'visible' }], at) => `<sheet name="${name}" sheetId="${at + 1}" state="${state}" r:id="r${at}"/>`,
  );
  const parts = all.map(([, sheet], at) => [`xl/${kindOf(sheet)}s/s${at}.xml`, sheetOf(sheet as never)]);
  const formats = patterns.map((pattern, at) => `<numFmt numFmtId="${164 + at}" formatCode="${pattern}"/>`).join('');
  return packageOf('xl/workbook.xml', 'spreadsheetml.sheet', {
    ...Object.fromEntries(parts),
    'xl/workbook.xml': `<workbook ${EXCEL}>${settings}<sheets>${tabs.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': links([
      ...all.map(([, sheet], at) => [kindOf(sheet), `${kindOf(sheet)}s/s${at}.xml`]),
      ['styles', 'styles.xml'],
    ]),
    'xl/styles.xml': `<styleSheet ${EXCEL}><numFmts>${formats}</numFmts><fonts><font/><font><b/></font></fonts><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
  });
}
