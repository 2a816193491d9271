import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { type Access, ADMIN_PATH, adminRoutes, type Route } from '../../../shared/admin/operations.js';
import { isRecord } from '../../../shared/json.js';
import { INPUTS } from './inputs.js';

const WHO: Record<Access, string> = {
  admin: 'Needs the admin key.',
  owner: 'Needs the role owner.',
  builder: 'Needs the role builder or owner.',
  support: 'Needs the role support or owner.',
  viewer: 'Needs any role in this tenant.',
  person: 'Needs the session of a member of staff.',
  signed_in: 'Needs any key or session.',
  anyone: 'Needs the header `X-Foyer-Console: 1`, and no key.',
};

const errorSchema = z.object({
  error: z.object({
    code: z.string(),
    message: z.string(),
    problems: z.array(z.object({ path: z.string(), message: z.string() })).optional(),
  }),
});

type Schema = z.core.JSONSchema.JSONSchema;
type Responses = Record<'results' | 'shapes', Record<string, Schema>>;

/** The admin API as OpenAPI 3.1, drawn from the table of operations. */
export function openApiDocument(baseUrl: string): object {
  // Made from the return types of the SDK's methods, by "npm run docs:reference".
  const responses: Responses = JSON.parse(readFileSync(new URL('responses.json', import.meta.url), 'utf8'));
  const schemas: Record<string, unknown> = { Error: describe(errorSchema, 'Error'), ...responses.shapes };
  const paths: Record<string, Record<string, object>> = {};
  for (const route of adminRoutes()) {
    const path = route.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = {
      ...paths[path],
      [route.method.toLowerCase()]: operationOf(route, responses.results[route.name], schemas),
    };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Foyer admin API', version: '1' },
    servers: [{ url: baseUrl + ADMIN_PATH }],
    security: [{ key: [] }],
    paths,
    components: { schemas, securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
  };
}

function operationOf(
  { name, access, parameters, fieldsIn }: Route,
  result: Schema | undefined,
  schemas: Record<string, unknown>,
): object {
  const { summary, fields, body = fieldsIn === 'body' ? fields : undefined } = INPUTS[name];
  const query = fields && fieldsIn === 'query' ? describe(fields, name) : {};
  if (body) schemas[name] = describe(body, name);
  const json = (schemaName: string): object => ({
    'application/json': { schema: { $ref: `#/components/schemas/${schemaName}` } },
  });
  return {
    operationId: name,
    summary,
    description: WHO[access],
    tags: [name.split('.').at(-2)],
    ...(access === 'anyone' && { security: [] }),
    parameters: [
      ...parameters.map((parameter) => ({ name: parameter, in: 'path', required: true, schema: { type: 'string' } })),
      ...Object.entries(query.properties ?? {}).map(([field, schema]) => ({
        name: field,
        in: 'query',
        schema,
        required: query.required?.includes(field) ?? false,
      })),
    ],
    requestBody: body && { required: !body.safeParse({}).success || body !== fields, content: json(name) },
    responses: {
      ...successOf(name, result),
      default: { description: 'A failure, with a stable `code`.', content: json('Error') },
    },
  };
}

function successOf(name: string, result: Schema | undefined): object {
  if (!result) return { 204: { description: 'Done.' } };
  const content = result.format === 'binary' ? { '*/*': {} } : { 'application/json': { schema: result } };
  return { 200: { description: `What the SDK's \`${name}\` resolves to.`, content } };
}

/** A schema's references are to its own root, which here lies under `components`. */
function describe(schema: z.ZodType, name: string): Schema {
  const { $schema: _, ...described } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return JSON.parse(JSON.stringify(described), (_key, value) =>
    isRecord(value) && typeof value.$ref === 'string'
      ? { ...value, $ref: value.$ref.replace('#', `#/components/schemas/${name}`) }
      : value,
  );
}
