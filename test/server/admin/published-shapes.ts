import { Ajv2020 } from 'ajv/dist/2020.js';
import { openApiDocument } from '../../../server/management/admin/openapi.js';

// The document leaves objects open, so that a later release may add fields. Here an unlisted field is a fault.
const { paths, components } = JSON.parse(JSON.stringify(openApiDocument('')), (_key, value) =>
  value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value,
);
const operations = Object.values(paths).flatMap((item) => Object.values(item));
const ajv = new Ajv2020({
  strict: false,
  validateFormats: false,
  inlineRefs: false,
  validateSchema: false,
  code: { optimize: false },
});
const results = Object.fromEntries(
  operations.map(({ operationId, responses }) => [operationId, responses[200]?.content['application/json']?.schema]),
);
ajv.addSchema({ components, results }, 'admin');

/** How an operation's result differs from what the OpenAPI document says, if it does. */
export function misfit(name: string, result: unknown): string | undefined {
  const { responses } = operations.find(({ operationId }) => operationId === name);
  if (result === undefined) return responses[204] ? undefined : 'nothing came back';
  if (result instanceof File) return responses[200]?.content['*/*'] ? undefined : 'a file came back';
  if (!results[name]) return 'JSON came back';
  const fits = ajv.getSchema(`admin#/results/${name}`);
  return fits(result) ? undefined : JSON.stringify(fits.errors.slice(-3));
}

/** The same admin client, whose calls fail on a response that the OpenAPI document does not describe. */
export function checked<Client extends object>(client: Client, prefix = ''): Client {
  const entries = Object.entries(client).map(([key, member]) => {
    const name = prefix + key;
    if (name === 'tenant') return [key, (id) => checked(member(id), 'tenant.')];
    if (name === 'watchInbox') return [key, member];
    if (typeof member !== 'function') return [key, typeof member === 'object' ? checked(member, `${name}.`) : member];
    const call = async (...args) => {
      const result = await member(...args);
      const problem = misfit(name, result);
      if (problem) throw new Error(`${name} does not fit its published shape: ${problem}`);
      return result;
    };
    return [key, call];
  });
  return Object.fromEntries(entries);
}
