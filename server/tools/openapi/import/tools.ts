import type { Risk } from '../../../../shared/cards.js';
import { type AgentContractTool, defaultConfirmation, type Finding } from '../../../../shared/contract.js';
import { messageOf } from '../../../../shared/errors.js';
import type { JsonObject, JsonSchema } from '../../../../shared/json.js';
import { humanise, shorten } from '../../../../shared/words.js';
import { type Binding, mediaKind } from '../binding.js';
import { bodyInputOf } from './body-input.js';
import { type ApiDocument, fieldsOf, textOf, Unusable } from './document.js';
import { type Extensions, extensionsOf, previewFault } from './extensions.js';
import { Inputs } from './inputs.js';
import { toolNames } from './names.js';
import { type Operation, type Signature, signatureOf } from './operations.js';
import type { Fields } from './parse.js';
import { schemaCheck } from './schema-check.js';
import { SchemaConverter } from './schemas.js';
import type { Security } from './security.js';

const MAX_DESCRIPTION = 2000;
const MAX_INPUT_DEFINITIONS = 48_000;
const MAX_OUTPUT_SCHEMA = 4000;
const RISKS: Record<string, Risk> = { GET: 'read', HEAD: 'read', DELETE: 'side_effect' };

export function leftOut(where: string, error: unknown, tool?: string): Finding {
  const code = error instanceof Unusable ? error.code : 'unusable_operation';
  const message = shorten(`${where} is left out: ${messageOf(error).replace(/\.$/, '')}.`, 600);
  return { severity: 'error', code, message, ...(tool && { tool }) };
}

/** Makes a tool of each operation. One that cannot be used becomes a finding, and the rest go on. */
export class ToolBuilder {
  readonly findings: Finding[] = [];
  private readonly requests: SchemaConverter;
  private readonly responses: SchemaConverter;
  private readonly check = schemaCheck();
  private readonly droppedPatterns = new Set<string>();

  constructor(
    private readonly document: ApiDocument,
    private readonly security: Security,
    private readonly basePathOf: (operation: Operation) => string | undefined,
  ) {
    this.requests = new SchemaConverter(document, 'request', (pattern) => this.droppedPatterns.add(pattern));
    this.responses = new SchemaConverter(document, 'response');
  }

  build(operations: Map<Operation, 'tool' | 'preview'>): AgentContractTool[] {
    const built: { tool: AgentContractTool; id: unknown; preview?: string }[] = [];
    for (const [operation, name] of toolNames([...operations.keys()])) {
      try {
        const extensions = extensionsOf(operation.fields, (message) => this.warn('invalid_extension', message, name));
        if (operations.get(operation) === 'preview') extensions.preview_only = true;
        const tool = this.toolOf(operation, name, extensions);
        built.push({ tool, id: operation.fields.operationId, preview: extensions.preview });
      } catch (error) {
        this.findings.push(leftOut(`${operation.method} ${operation.path}`, error, name));
      }
    }
    for (const { tool, preview } of built) {
      if (!preview) continue;
      const target = built.find(({ id }) => id === preview)?.tool;
      const fault = previewFault(tool, target);
      if (fault) this.warn('invalid_preview', `x-foyer-preview "${preview}" is ignored: ${fault}.`, tool.name);
      else tool.preview_tool = target?.name;
    }
    for (const pattern of this.droppedPatterns) {
      this.warn(
        'invalid_pattern',
        `The pattern ${shorten(pattern, 200)} is no regular expression, and is not checked.`,
      );
    }
    const tools = built.map(({ tool }) => tool);
    return tools.filter(({ name, binding }) => !binding?.preview_only || tools.some((t) => t.preview_tool === name));
  }

  private toolOf(operation: Operation, name: string, extensions: Extensions): AgentContractTool {
    const { method, fields, pathItem } = operation;
    const signature = signatureOf(this.document, operation);
    const { input_schema, binding } = this.requestOf(operation, signature, name);
    const { intents, output_hints, require_sign_in, inject_to_rag, rag_ttl, context, preview_only } = extensions;
    const risk = extensions.risk ?? RISKS[method] ?? 'write';
    const summary = textOf(fields.summary);
    const words = new Set([fields.deprecated === true && 'Deprecated.', summary, textOf(fields.description)]);
    const description = [...words].filter(Boolean).join('\n') || textOf(pathItem.summary ?? pathItem.description);
    const asksToConfirm = risk === 'read' && fields['x-orchet-requires-confirmation'];

    const unmet = this.security.unmet(operation);
    if (unmet) this.warn('auth_mismatch', `It asks for ${unmet}, which this contract's auth does not cover.`, name);
    if (fields.deprecated === true) this.warn('deprecated', 'The document marks it as deprecated.', name, 'info');
    return {
      name,
      title: extensions.title ?? (summary && summary.length <= 80 ? summary.replace(/\.$/, '') : humanise(name)),
      description: shorten(description ?? `${method} ${operation.path}`, MAX_DESCRIPTION),
      input_schema,
      output_schema: this.outputOf(signature.responseContent),
      output_hints,
      risk,
      confirmation: extensions.confirmation ?? (asksToConfirm ? 'confirm' : defaultConfirmation(risk)),
      scopes: this.security.scopesOf(operation),
      idempotent: extensions.idempotent ?? risk === 'read',
      intents,
      require_sign_in,
      inject_to_rag,
      rag_ttl,
      // The contract crosses to the main thread as JSON, which drops the undefined fields.
      binding: { ...binding, context, preview_only } as JsonObject,
    };
  }

  private requestOf(
    operation: Operation,
    signature: Signature,
    name: string,
  ): { input_schema: JsonSchema; binding: Binding } {
    const { method } = operation;
    if (method === 'TRACE') throw new Unusable('TRACE would echo the credential');
    // A fragment is how some documents list several operations for one path.
    const path = operation.path.replace(/#.*/, '').replace(/^(?!\/)/, '/');
    const inputs = new Inputs(this.requests, this.security.auth);
    inputs.addParameters(path.split('?')[0] ?? '', signature.parameters);
    if (/\?.*\{/.test(path)) throw new Unusable('its path has a {variable} in a query string');
    const authorization = signature.parameters.some((each) => /^authorization$/i.test(String(each.name)));
    if (authorization && this.security.auth.type === 'none') {
      this.warn('auth_mismatch', 'It takes an Authorization header, which no argument may set. Give auth.', name);
    }

    const body = bodyInputOf(this.document, signature.requestBody);
    if (body && method !== 'GET' && method !== 'HEAD') inputs.addBody(body, method);
    else if (body?.required) throw new Unusable(`a ${method} request cannot carry a body`, 'unsupported_body');

    const { schema, cut } = this.requests.complete(inputs.schema, MAX_INPUT_DEFINITIONS);
    if (cut.length > 0) {
      this.warn(
        'schema_cut',
        `Its schema is very large, so these parts go unchecked: ${shorten(cut.join(', '), 300)}.`,
        name,
      );
    }
    this.check(schema);
    const types = Object.keys(signature.responseContent).filter((type) => /^[\w.+-]+\/[ -~]+$/.test(type));
    const usual = types.length === 0 || types.includes('application/json');
    const accept = usual ? undefined : (types.find((type) => mediaKind(type) === 'json') ?? types.join(', '));
    return {
      input_schema: schema,
      binding: { method, path, base_path: this.basePathOf(operation), accept, ...inputs.binding },
    };
  }

  /** Only a small schema is kept: nothing depends on it, and in large APIs these outweigh all the rest. */
  private outputOf(content: Fields): JsonSchema | undefined {
    const source = fieldsOf(Object.entries(content).find(([type]) => mediaKind(type) === 'json')?.[1]).schema;
    if (!source) return undefined;
    try {
      const root = this.responses.convert(this.document.resolve(source));
      const { schema, cut } = this.responses.complete(root, MAX_OUTPUT_SCHEMA);
      if (cut.length > 0 || JSON.stringify(schema).length > MAX_OUTPUT_SCHEMA) return undefined;
      this.check(schema);
      return schema;
    } catch {
      return undefined;
    }
  }

  private warn(code: string, message: string, tool?: string, severity: Finding['severity'] = 'warning'): void {
    this.findings.push({ severity, code, message, tool });
  }
}
