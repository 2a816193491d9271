import { z } from 'zod';
import { oneLine } from '../markup.js';
import { boxOf, type Rule } from './drawing.js';
import type { PdfPage, Phrase } from './page.js';

const FIELD_SIZE = 10;
/** The flags Hidden and NoView. */
const NOT_SHOWN = 0b100010;

const annotationSchema = z.object({
  subtype: z.string(),
  rect: z.array(z.number()),
  annotationFlags: z.number().catch(0),
  contentsObj: z.object({ str: z.string() }).catch({ str: '' }),
  fieldValue: z.union([z.string(), z.array(z.string())]).catch(''),
  options: z.array(z.object({ exportValue: z.string(), displayValue: z.string() })).catch([]),
  checkBox: z.boolean().catch(false),
  radioButton: z.boolean().catch(false),
  buttonValue: z.string().catch(''),
  password: z.boolean().catch(false),
});

/** What a viewer lays over a page: filled-in fields, typed notes, and lines through text. */
export async function annotationsOf(page: PdfPage): Promise<{ phrases: Phrase[]; rules: Rule[] }> {
  const { transform } = page.getViewport({ scale: 1 });
  const phrases: Phrase[] = [];
  const rules: Rule[] = [];
  for (const found of await page.getAnnotations()) {
    const annotation = annotationSchema.safeParse(found).data;
    if (!annotation || annotation.annotationFlags & NOT_SHOWN) continue;
    const { left, right, top, bottom } = boxOf(annotation.rect, transform);
    if (annotation.subtype === 'StrikeOut') rules.push({ left, right, y: (top + bottom) / 2 });
    const text = oneLine(wordsOf(annotation));
    const y = Math.min((top + bottom) / 2, top + FIELD_SIZE) + FIELD_SIZE / 3;
    if (text) phrases.push({ text, left, right, y, size: FIELD_SIZE, font: '', order: Number.MAX_SAFE_INTEGER });
  }
  return { phrases, rules };
}

function wordsOf(annotation: z.output<typeof annotationSchema>): string {
  const { subtype, fieldValue, options } = annotation;
  if (subtype === 'FreeText' || subtype === 'Text') return annotation.contentsObj.str;
  if (subtype !== 'Widget' || annotation.password) return '';
  if (annotation.radioButton) return fieldValue !== '' && fieldValue === annotation.buttonValue ? '[x]' : '[ ]';
  if (annotation.checkBox) return fieldValue !== '' && fieldValue !== 'Off' ? '[x]' : '[ ]';
  return [fieldValue]
    .flat()
    .map((value) => options.find(({ exportValue }) => exportValue === value)?.displayValue ?? value)
    .join(', ');
}
