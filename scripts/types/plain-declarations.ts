import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Type } from 'typescript/sync';
import { ROOT } from '../run.js';
import { Types } from './types.js';

const DERIVED = /^export type (\w+) = (z\.\w+<|keyof )typeof \w+>?;$/gm;

/**
 * Spells out, in the built declarations of shared/, each type that the source derives from a schema or a table. Users then read
 * fields and their comments, and their programs do not depend on Zod's types.
 */
export function writePlainDeclarations(): void {
  const files = readdirSync(join(ROOT, 'shared'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => `shared/${file.replaceAll('\\', '/')}`);
  Types.of(files, (types) => {
    for (const file of files) {
      const built = join(ROOT, 'dist', file.replace(/ts$/, 'd.ts'));
      const json = `import('./${posix.relative(posix.dirname(file), 'shared/json.js')}').Json`;
      const plain = readFileSync(built, 'utf8').replace(DERIVED, (line, name) => {
        const type = types.exportsOf(file).get(name);
        return type ? `export type ${name} = ${spell(types, type, json)};` : line;
      });
      writeFileSync(built, plain);
    }
  });
}

function spell(types: Types, type: Type, json: string): string {
  if (types.isJson(type)) return json;
  const inner = (child: Type): string => spell(types, child, json);
  const choices = types.choicesOf(type).map((choice) => {
    const item = types.itemOf(choice);
    if (item) return `Array<${inner(item)}>`;
    if (!choice.isObjectType()) return types.checker.typeToString(choice);
    const values = choice.getStringIndexType();
    const lines = types.fieldsOf(choice).flatMap(({ name, optional, comment, type }) => [
      ...(comment ? [`/** ${comment} */`] : []),
      // With `exactOptionalPropertyTypes`, a schema's optional field may still be given as undefined.
      optional ? `${name}?: ${inner(type)} | undefined;` : `${name}: ${inner(type)};`,
    ]);
    if (values) lines.push(`[key: string]: ${inner(values)};`);
    return `{\n${lines.join('\n').replace(/^/gm, '    ')}\n}`;
  });
  return choices.join(' | ').replace('false | true', 'boolean');
}
