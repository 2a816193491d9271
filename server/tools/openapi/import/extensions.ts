import { z } from 'zod';
import { outputHintsSchema } from '../../../../shared/config/output-hints.js';
import type { AgentContractTool } from '../../../../shared/contract.js';
import { isRecord } from '../../../../shared/json.js';
import { isTrue } from './document.js';
import type { Operation } from './operations.js';
import type { Fields } from './parse.js';

const PREFIX = 'x-foyer-';

const extensionsSchema = z
  .object({
    tool: z.union([z.boolean(), z.stringbool()]),
    title: z.string().min(1),
    intents: z.array(z.string()),
    risk: z.enum(['read', 'write', 'side_effect', 'admin']),
    confirmation: z.enum(['none', 'confirm', 'type_to_confirm']),
    idempotent: z.boolean(),
    output_hints: outputHintsSchema,
    /** The `operationId` of a read operation. */
    preview: z.string().min(1),
    preview_only: z.boolean(),
    require_sign_in: z.boolean(),
    inject_to_rag: z.boolean(),
    rag_ttl: z.number().positive(),
    context: z.boolean(),
  })
  .partial();

export type Extensions = z.infer<typeof extensionsSchema>;

/** An operation's `x-foyer-*` fields. One that is misspelt or malformed is reported and ignored. */
export function extensionsOf(fields: Fields, warn: (message: string) => void): Extensions {
  const known = new Map<string, z.ZodType>(Object.entries(extensionsSchema.shape));
  const valid: Fields = {};
  for (const [key, value] of Object.entries(fields)) {
    if (!key.startsWith(PREFIX)) continue;
    const name = key.slice(PREFIX.length).replaceAll('-', '_');
    const result = known.get(name)?.safeParse(value);
    const [issue] = result?.error?.issues ?? [];
    if (result?.success) valid[name] = value;
    else if (issue) warn(`${[key, ...issue.path].join('.')} is ignored. ${issue.message}.`);
    else {
      const choices = [...known.keys()].map((each) => PREFIX + each.replaceAll('_', '-'));
      warn(`${key} is not an extension. There are ${choices.join(', ')}.`);
    }
  }
  return extensionsSchema.parse(valid);
}

/** Once any operation is marked as a tool, the unmarked ones are not tools, except to serve as previews. */
export function chooseOperations(operations: Operation[]): Map<Operation, 'tool' | 'preview'> {
  const markOf = ({ fields }: Operation): boolean | undefined => {
    const mark = fields['x-foyer-tool'] ?? fields['x-orchet-tool'];
    return mark === undefined ? undefined : isTrue(mark) || isRecord(mark);
  };
  // A mark that cannot be read must not open up every other operation.
  const selective = operations.some(
    ({ fields }) => (fields['x-foyer-tool'] ?? fields['x-orchet-tool'] ?? false) !== false,
  );
  const isTool = (operation: Operation): boolean => markOf(operation) ?? !selective;
  const previews = new Set(operations.filter(isTool).flatMap(({ fields }) => fields['x-foyer-preview'] ?? []));
  return new Map(
    operations
      .filter((operation) => isTool(operation) || previews.has(operation.fields.operationId ?? Symbol()))
      .map((operation) => [operation, isTool(operation) ? 'tool' : 'preview']),
  );
}

/** Why one tool cannot be another's preview, if it cannot. */
export function previewFault(tool: AgentContractTool, preview: AgentContractTool | undefined): string | undefined {
  if (!preview) return 'no usable operation has that operationId';
  if (preview.risk !== 'read') return 'it is not a read';
  const offered = Object.keys(tool.input_schema.properties ?? {});
  const missing = [preview.input_schema.required ?? []].flat().find((name) => !offered.includes(String(name)));
  return missing === undefined ? undefined : `it needs the argument "${missing}", which this operation lacks`;
}
