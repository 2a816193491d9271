import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { configJsonSchema } from '../../server/tenants/json-schema.js';
import { choicesOf, literalsOf, type Schema, valuesOf } from './schema.js';

interface Section {
  at: string[];
  about?: string;
  keys: Record<string, string>;
}

interface Key {
  path: string;
  schema: Schema;
  required: boolean;
}

/** The config's keys as Markdown. Throws if the schema and config-meanings.yaml do not have the same keys. */
export function configKeys(): string {
  const sections: Record<string, Section> = parse(
    readFileSync(new URL('config-meanings.yaml', import.meta.url), 'utf8'),
  );
  const places = Object.values(sections).flatMap(({ at }) => at);
  // Zod's type for a schema allows forms that it does not write for a config.
  const keys = keysUnder('', configJsonSchema() as Schema);
  const contents = Object.entries(sections).map(
    ([title, { at }]) =>
      `| [${title}](#${title.toLowerCase().replaceAll(' ', '-')}) | ${at.filter(Boolean).map(code).join(', ')} |`,
  );
  return [
    '# Config keys',
    "Every key of a [tenant's config](../guides/configuration.md). `<name>` is a name of your choice, and `[]` is an entry of a list.",
    ['| Section | Where it stands |', '| --- | --- |', ...contents].join('\n'),
    ...Object.entries(sections).flatMap(([title, section]) => [
      `## ${title}`,
      section.about ?? [],
      table(section, keysOf(section, keys, places)),
    ]),
  ]
    .flat()
    .join('\n\n');
}

function keysUnder(path: string, parent: Schema): Key[] {
  const choices = choicesOf(parent);
  const hasOneShape = choices.filter(({ properties }) => properties).length === 1;
  return choices.flatMap((choice) => {
    const values = valuesOf(choice);
    if (choice.items) return keysUnder(`${path}[]`, choice.items);
    if (!choice.properties) return values ? keysUnder(`${path}.<name>`, values) : [];
    return Object.entries(choice.properties).flatMap(([name, schema]) => {
      const required = hasOneShape && Boolean(choice.required?.includes(name));
      const key = { path: path ? `${path}.${name}` : name, schema, required };
      return [...(schema.properties ? [] : [key]), ...keysUnder(key.path, schema)];
    });
  });
}

/** A key belongs to the nearest place above it. One that only holds another section has no row. */
function keysOf({ at, keys: meanings }: Section, keys: Key[], places: string[]): Map<string, Key> {
  const own = new Map<string, Key>();
  const nearestFirst = places.toSorted((one, other) => other.length - one.length);
  for (const key of keys) {
    const place = nearestFirst.find((place) => key.path.startsWith(`${place}.`)) ?? '';
    const name = place ? key.path.slice(place.length + 1) : key.path;
    const holdsSection = places.includes(`${key.path}[]`) || places.includes(`${key.path}.<name>`);
    if (at.includes(place) && !own.has(name) && (name in meanings || !holdsSection)) own.set(name, key);
  }
  return own;
}

function table({ at, keys: meanings }: Section, keys: Map<string, Key>): string {
  const unexplained = [...keys].find(([name]) => !(name in meanings));
  if (unexplained) throw new Error(`Say what "${unexplained[1].path}" means in config-meanings.yaml.`);
  const rows = Object.entries(meanings).map(([name, meaning]) => {
    const key = keys.get(name);
    if (!key) throw new Error(`config-meanings.yaml has "${name}" under "${at[0]}", and the schema has not.`);
    return `| ${code(name)} | ${inWords(key.schema)} | ${defaultOf(key)} | ${meaning} |`;
  });
  return ['| Key | Value | Default | Meaning |', '| --- | --- | --- | --- |', ...rows].join('\n');
}

function inWords(schema: Schema): string {
  const words = choicesOf(schema).flatMap((choice) => {
    const { type, items, maximum = Number.MAX_SAFE_INTEGER, minimum } = choice;
    const literals = literalsOf(choice);
    if (literals) return literals.map(literal);
    if (type === 'array') return items?.type === 'string' ? 'list of strings' : 'list';
    if (type === 'object') return 'map';
    if (maximum === Number.MAX_SAFE_INTEGER) return type ?? 'any';
    return `${type} ${minimum === undefined ? 'up' : `from ${minimum}`} to ${maximum}`;
  });
  return [...new Set(words)].join(', ');
}

function defaultOf({ schema, required }: Key): string {
  if (required) return 'required';
  const isEmpty = [undefined, '""', '[]', '{}'].includes(JSON.stringify(schema.default));
  return isEmpty ? '' : literal(schema.default);
}

function literal(value: unknown): string {
  return code(typeof value === 'string' && /^\w/.test(value) ? value : JSON.stringify(value));
}

function code(text: string): string {
  return `\`${text}\``;
}
