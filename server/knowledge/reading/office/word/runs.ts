import { type Element, isTag, isText, type ParentNode } from 'domhandler';
import { append, appendChild, prependChild, removeElement, replaceElement, textContent } from 'domutils';
import { inherited, type Styles } from './styles.js';
import { child, descendants, element, isOn, textRun } from './xml.js';

/** Mammoth passes over these with all that is in them, so each becomes an element that it reads. */
const READ_AS = new Map([
  ['w:fldSimple', 'w:smartTag'],
  ['w:dir', 'w:smartTag'],
  ['w:bdo', 'w:smartTag'],
  ['w:ruby', 'w:smartTag'],
  ['w:rubyBase', 'w:smartTag'],
  ['w:cr', 'w:br'],
  ['w:ptab', 'w:tab'],
]);
/** How the two halves of a fraction, a power and an index are joined on one line. */
const MATH_JOINTS = new Map([
  ['m:f', '/'],
  ['m:sSup', '^'],
  ['m:sSub', '_'],
]);

/** Leaves the text that Word shows once all changes are accepted, each run with the look that its styles give it. */
export function settleRuns(part: ParentNode, styles: Styles): void {
  for (const gone of descendants(part, 'w:del', 'w:moveFrom', 'mc:Choice')) {
    // Among properties, it marks a paragraph or a row as deleted, which Mammoth knows by one name only.
    if (gone.parent && isTag(gone.parent) && gone.parent.name.endsWith('Pr')) gone.name = 'w:del';
    else removeElement(gone);
  }
  for (const one of descendants(part, ...READ_AS.keys())) one.name = READ_AS.get(one.name) ?? one.name;
  for (const control of descendants(part, 'w:sdt')) {
    // It says "Click or tap here to enter text".
    if (!isOn(child(control, 'w:sdtPr', 'w:showingPlcHdr'))) continue;
    for (const run of descendants(control, 'w:r')) removeElement(run);
  }
  for (const math of descendants(part, 'm:oMathPara', 'm:oMath')) replaceElement(math, textRun(linear(math)));
  for (const pageBreak of descendants(part, 'w:br')) pageBreak.attribs = {};
  for (const hyphen of descendants(part, 'w:noBreakHyphen'))
    replaceElement(hyphen, child(textRun('-'), 'w:t') ?? hyphen);
  for (const run of descendants(part, 'w:r')) settleRun(run, styles);
}

/** Puts each footnote and endnote where its mark is, so that a passage keeps its own small print. */
export function inlineNotes(document: ParentNode, noteParts: ParentNode[]): void {
  const notes = new Map(
    noteParts
      .flatMap((part) => descendants(part, 'w:footnote', 'w:endnote'))
      .map((note) => [`${note.name}Reference ${note.attribs['w:id']}`, note]),
  );
  for (const mark of descendants(document, 'w:footnoteReference', 'w:endnoteReference')) {
    const note = notes.get(`${mark.name} ${mark.attribs['w:id']}`);
    const run = mark.parent;
    removeElement(mark);
    if (!note || !run) continue;
    // A picture is named by an id that holds only in the notes' own part.
    for (const picture of descendants(note, 'w:drawing', 'w:pict', 'w:object')) removeElement(picture);
    const runs = descendants(note, 'w:p').flatMap((line) => [textRun(' '), ...descendants(line, 'w:r')]);
    const first = runs.findIndex((one) => textContent(one).trim() !== '');
    const opening = runs[first];
    if (!opening) continue;
    // A space or a tab parts the note from its number.
    for (const tab of descendants(opening, 'w:tab')) removeElement(tab);
    const [words] = child(opening, 'w:t')?.children ?? [];
    if (words && isText(words)) words.data = words.data.trimStart();
    append(run, element('w:smartTag', undefined, textRun(' ['), ...runs.slice(first), textRun(']')));
  }
}

function settleRun(run: Element, styles: Styles): void {
  const holders = styles.ofRun(run, paragraphOf(run));
  const property = (name: string): Element | undefined => inherited(holders, 'w:rPr', name);
  if (isOn(property('w:vanish'))) return void removeElement(run);
  const look = element('w:rPr');
  if (isOn(property('w:strike')) || isOn(property('w:dstrike'))) appendChild(look, element('w:strike'));
  if (isOn(property('w:b'))) appendChild(look, element('w:b'));
  const position = property('w:vertAlign')?.attribs['w:val'];
  if (position) appendChild(look, element('w:vertAlign', position));
  const own = child(run, 'w:rPr');
  if (own) replaceElement(own, look);
  else prependChild(run, look);
}

function paragraphOf(inner: Element): Element {
  const { parent } = inner;
  return inner.name !== 'w:p' && parent && isTag(parent) ? paragraphOf(parent) : inner;
}

function linear(math: Element): string {
  if (math.name === 'm:t') return textContent(math);
  const pieces = math.children.filter(isTag).map(linear).filter(Boolean);
  const joint = MATH_JOINTS.get(math.name);
  if (joint)
    return pieces.map((piece) => (/^[\p{L}\p{N}.]+$|^\(.*\)$/u.test(piece) ? piece : `(${piece})`)).join(joint);
  if (math.name === 'm:rad') return `√(${pieces.join(', ')})`;
  return math.name === 'm:d' ? `(${pieces.join(', ')})` : pieces.join('');
}
