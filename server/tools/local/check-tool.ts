import { z } from 'zod';
import { outputHintsSchema } from '../../../shared/config/output-hints.js';
import { FoyerError, messageOf } from '../../../shared/errors.js';
import { compileSchema } from '../../platform/schemas/validator.js';
import type { Tool } from './define-tool.js';

const isFunction = z.custom((value) => typeof value === 'function', 'must be a function');

const toolSchema = z.strictObject({
  name: z.string().min(1).max(256),
  description: z.string(),
  title: z.string().optional(),
  intents: z.array(z.string()).optional(),
  input_schema: z.looseObject({ type: z.literal('object', 'must be "object"').optional() }).optional(),
  output_schema: z.looseObject({}).optional(),
  output_hints: outputHintsSchema.optional(),
  risk: z.enum(['read', 'write', 'side_effect', 'admin']).optional(),
  confirmation: z.enum(['none', 'confirm', 'type_to_confirm']).optional(),
  idempotent: z.boolean().optional(),
  require_sign_in: z.boolean().optional(),
  inject_to_rag: z.boolean().optional(),
  rag_ttl: z.number().positive().optional(),
  preview: isFunction.optional(),
  run: isFunction,
});

/** Throws `invalid_config`, with every problem of a tool's definition. */
export function checkTool(tool: Tool): void {
  const issues = toolSchema.safeParse(tool).error?.issues ?? [];
  const problems = issues.map(({ path, message }) => ({ path: ['tools', tool?.name, ...path].join('.'), message }));
  try {
    if (problems.length === 0 && tool.input_schema) compileSchema(tool.input_schema);
  } catch (error) {
    problems.push({ path: `tools.${tool.name}.input_schema`, message: messageOf(error) });
  }
  if (problems.length > 0)
    throw new FoyerError('invalid_config', problems.map(({ path, message }) => `${path}: ${message}`).join('\n'), {
      problems,
    });
}
