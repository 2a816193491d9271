import { openApiDocument } from '../../server/management/admin/openapi.js';
import { choicesOf, literalsOf, type Schema, valuesOf } from './schema.js';

type Content = { content?: Record<string, { schema?: Schema }> };

interface Operation {
  operationId: string;
  summary: string;
  description: string;
  parameters: { name: string; in: string; required: boolean; schema: Schema }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

interface Document {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

const WIDTH = 110;

const INTRODUCTION = `# Admin API

Every route, under \`/admin/v1\`. [Manage Foyer over HTTP](../guides/admin.md) shows how to call them, and
\`/admin/v1/openapi.json\` has the exact schemas.

Each heading is the method's name in the SDK and in the admin client. \`tenant.\` stands for \`foyer.tenant(id).\`. The \`session\`
routes serve the console. A field with \`?\` is optional, and a capitalised name is one of the [shapes](#shapes).
A failure answers with \`Error\`.`;

/** The admin API as Markdown, from the OpenAPI document that the server publishes. */
export function adminApi(): string {
  // The document is typed only as an object.
  const { paths, components } = openApiDocument('') as Document;
  const sections = Object.entries(paths)
    .flatMap(([path, methods]) => Object.entries(methods).map(([method, operation]) => ({ path, method, operation })))
    .flatMap(({ path, method, operation }) => [
      `### ${operation.operationId}`,
      `${operation.summary}. ${operation.description}`,
      block([`${method.toUpperCase()} ${path}`, ...exchangeOf(operation, components.schemas)]),
    ]);
  const shapes = Object.entries(components.schemas)
    .filter(([name]) => isShape(name))
    .sort(([one], [other]) => one.localeCompare(other, 'en'))
    .flatMap(([name, schema]) => [`### ${name}`, block([typeOf(schema, components.schemas)])]);
  return [INTRODUCTION, '## Routes', ...sections, '## Shapes', ...shapes].join('\n\n');
}

function exchangeOf({ parameters, requestBody, responses }: Operation, schemas: Record<string, Schema>): string[] {
  const query = parameters.filter((parameter) => parameter.in === 'query');
  const fields = {
    properties: Object.fromEntries(query.map(({ name, schema }) => [name, schema])),
    required: query.filter(({ required }) => required).map(({ name }) => name),
  };
  const bodyOf = ({ content }: Content): string => {
    const json = content?.['application/json'];
    if (json) return typeOf(json.schema ?? {}, schemas);
    return content ? "the file's bytes" : 'no body';
  };
  return [
    ...(query.length > 0 ? [`query: ${typeOf(fields, schemas)}`] : []),
    ...(requestBody ? [`body: ${bodyOf(requestBody)}`] : []),
    ...Object.entries(responses).flatMap(([status, response]) =>
      status === 'default' ? [] : `${status}: ${bodyOf(response)}`,
    ),
  ];
}

/** Writes a schema much as TypeScript would. */
function typeOf(schema: Schema, schemas: Record<string, Schema>): string {
  const inner = (child: Schema): string => typeOf(child, schemas);
  const choices = choicesOf(schema);
  if (choices.length > 1) return union([...new Set(choices.map(inner))]);
  if (schema.allOf) return schema.allOf.map(inner).join(' & ');
  if (schema.$ref) {
    const name = schema.$ref.replace('#/components/schemas/', '');
    // A reference into a schema's own definitions is to the one recursive type, any JSON.
    const target = schemas[name];
    return target ? (isShape(name) ? name : inner(target)) : 'any';
  }
  const literals = literalsOf(schema);
  if (literals) return literals.map((value) => JSON.stringify(value)).join(' | ');
  if (schema.items) {
    const item = inner(schema.items);
    return /^\w+$/.test(item) ? `${item}[]` : `Array<${item}>`;
  }
  if (isConfig(schema)) return 'a config, as in config-keys.md';
  const fields = Object.entries(schema.properties ?? {}).map(
    ([name, field]) => `${name}${schema.required?.includes(name) ? '' : '?'}: ${inner(field)}`,
  );
  const values = valuesOf(schema);
  if (fields.length === 0)
    return values ? `Record<string, ${inner(values)}>` : [schema.type ?? 'any'].flat().join(' | ');
  const line = `{ ${fields.join(', ')} }`;
  return fits(line) ? line : `{\n${indent(fields.join('\n'))}\n}`;
}

function union(choices: string[]): string {
  const line = choices.join(' | ');
  return fits(line) ? line : choices.join('\n| ');
}

const isShape = (name: string): boolean => /^[A-Z]/.test(name);
const isConfig = ({ properties = {} }: Schema): boolean => 'origins' in properties && 'agents' in properties;
const fits = (text: string): boolean => text.length <= WIDTH && !text.includes('\n');
const indent = (text: string): string => text.replace(/^/gm, '  ');
const block = (lines: string[]): string => ['```text', ...lines, '```'].join('\n');
