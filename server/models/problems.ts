import type { ModelTool } from './model.js';
import { asObject, flatten } from './wire/plain-schema.js';
import { writeSchema } from './wire/write-schema.js';

/** About 12,000 tokens, paid on every round of an agent that has the tool. */
const MAX_CHARS = 50_000;

/**
 * Why a model could not be given this tool faithfully; empty when it can. Unsafe names and keys, `anyOf` at the root,
 * recursion and nonstandard keywords are not problems, since they are converted on the way.
 */
export function modelProblems(tool: Pick<ModelTool, 'name' | 'description' | 'input_schema'>): string[] {
  const problems: string[] = [];
  const { schema, broken } = flatten(tool.input_schema);
  if (!tool.name.trim()) problems.push('It has no name.');
  const types = (schema.type ? [schema] : (schema.anyOf ?? [schema])).map(({ type }) => type ?? 'object');
  if (!types.includes('object')) {
    problems.push(`Its input is of type ${types.join(' or ')}, and a model can only send an object.`);
  }
  for (const reference of broken) problems.push(`Its input refers to "${reference}", which is not in the schema.`);
  const size = tool.description.length + JSON.stringify(writeSchema(asObject(schema), 'full')).length;
  if (size > MAX_CHARS) {
    problems.push(`Its description and input take ${size} characters of every request; the limit is ${MAX_CHARS}.`);
  }
  return problems;
}
