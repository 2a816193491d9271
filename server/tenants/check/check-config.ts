import { type TenantConfig, tenantConfigSchema } from '../../../shared/config/config.js';
import { FoyerError } from '../../../shared/errors.js';
import { isRecord } from '../../../shared/json.js';
import { configJsonSchema } from '../json-schema.js';
import { type Finding, Findings, type Path, toProblem } from './findings.js';
import { checkGuardrails } from './guardrails.js';
import { schemaFromParameters, translateOrchid } from './orchid.js';
import { checkPageTools } from './page-tools.js';
import { checkReferences, type Registered } from './references.js';
import { reportShape } from './shape.js';
import { tidy } from './tidy.js';
import { checkValues } from './values.js';

const JSON_SCHEMA = configJsonSchema();
const MAX_DEPTH = 64;
const MAX_CHARS = 2_000_000;

export interface CheckedConfig {
  /** Absent when there is any error. */
  config?: TenantConfig;
  findings: Findings;
}

/** Turns a document into a config with every default filled in, and finds all that is wrong with it in one go. */
export function checkConfig(
  input: unknown,
  registered: Registered,
  spelling?: (at: Path) => string | undefined,
): CheckedConfig {
  const findings = new Findings();
  const excess = excessOf(input);
  if (excess) {
    findings.error([], excess);
    return { findings };
  }

  const copied = copy(input);
  translateOrchid(copied, findings);
  const document = tidy(copied, JSON_SCHEMA, [], { findings, spelling });
  checkReferences(document, registered, findings);
  checkPageTools(document, registered.tools, findings);
  checkGuardrails(document, registered.guardrails, findings);
  checkValues(document, registered.providers, findings);
  const { data: config, error } = tenantConfigSchema.safeParse(document);
  reportShape(error?.issues ?? [], document, findings);
  if (!config || findings.errors.length > 0) return { findings };

  for (const tool of Object.values({ ...config.tools, ...config.page_tools })) {
    if (tool.parameters) tool.input_schema = schemaFromParameters(tool.parameters);
    delete tool.parameters;
  }
  return { config, findings };
}

export function invalidConfig(tenant: string, errors: Finding[]): FoyerError {
  const problems = errors.map(toProblem);
  const lines = problems.map(({ path, message }) => `  ${path ? `${path}: ` : ''}${message}`);
  const count = `${problems.length} ${problems.length === 1 ? 'problem' : 'problems'}`;
  const heading = `The config of tenant "${tenant}" has ${count}, and was not stored:`;
  return new FoyerError('invalid_config', [heading, ...lines].join('\n'), { problems });
}

/** Says why a document is too much to walk. That includes one that holds itself, or repeats a part without end. */
export function excessOf(document: unknown): string | undefined {
  const pending: [unknown, number][] = [[document, 0]];
  let chars = 0;
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [value, depth] = next;
    if (depth > MAX_DEPTH) return `the config is nested more than ${MAX_DEPTH} deep, or holds itself. Flatten it.`;
    if (typeof value === 'string') chars += value.length;
    for (const [key, child] of typeof value === 'object' && value !== null ? Object.entries(value) : []) {
      chars += key.length + 8;
      pending.push([child, depth + 1]);
    }
    if (chars > MAX_CHARS) return 'the config is larger than 2 MB. Put long texts in the knowledge base.';
  }
  return undefined;
}

/** Unlike `structuredClone` it lets a function through, to be reported where it stands. */
function copy(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copy);
  if (value instanceof URL) return value.href;
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, copy(child)]));
}
