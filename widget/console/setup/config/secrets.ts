import { isScalar, visit } from 'yaml';
import { documentOf, readYaml } from './config-text.js';
import { FORGOTTEN, HIDDEN } from './key-marks.js';
import { namesIn, valueAt, withValue } from './paths.js';
import { printed, rewrite } from './yaml-edit.js';

const KEY_AND_VALUE = /(\bapi_?key["']?[ \t]*:[ \t]*)("[^"\n]*"|'[^'\n]*'|[^\s,{}#][^\s,}]*)/gi;

/** Valid YAML with `standIn` for each provider's key, also one that is commented out. */
export function hideKeys(text: string, standIn: string): string {
  const { value } = readYaml(text);
  if (value === undefined) return text;
  const paths = namesIn(valueAt(value, ['providers'])).map((name) => ['providers', name, 'api_key']);
  const typed = paths.filter((path) => (valueAt(value, path) ?? HIDDEN) !== HIDDEN);
  const rest = rewrite(
    text,
    typed.reduce<unknown>((config, path) => withValue(config, path, standIn), value),
  );
  const document = documentOf(rest);
  const nodes: { comment?: string | null; commentBefore?: string | null }[] = [document];
  visit(document, { Value: (_, node) => void nodes.push(node) });
  let isChanged = false;
  for (const node of nodes)
    for (const side of ['comment', 'commentBefore'] as const) {
      const comment = node[side] && blankOut(node[side], HIDDEN);
      isChanged ||= comment !== node[side];
      node[side] = comment;
    }
  return isChanged ? printed(document) : rest;
}

/** For the browser's storage: also a key in the wrong place, or in text that is half typed. What `saved` holds is no secret. */
export function withoutKeys(text: string, saved: string): string {
  if (readYaml(text).value === undefined) return blankOut(text, FORGOTTEN, saved);
  const rest = hideKeys(text, FORGOTTEN);
  const document = documentOf(rest);
  let isChanged = false;
  visit(document, {
    Pair(_, { key, value }) {
      if (!/^api_?key$/i.test(String(key)) || !isScalar(value)) return;
      if (value.value === null || value.value === FORGOTTEN || saved.includes(String(value.value))) return;
      value.value = FORGOTTEN;
      isChanged = true;
    },
  });
  return isChanged ? printed(document) : rest;
}

function blankOut(text: string, standIn: string, saved = ''): string {
  return text.replace(KEY_AND_VALUE, (whole, key: string, value: string) =>
    value.includes(HIDDEN) || saved.includes(whole) ? whole : `${key}"${standIn}"`,
  );
}
