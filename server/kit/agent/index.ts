export type { Preview, Risk } from '../../../shared/cards.js';
export type { OutputHints } from '../../../shared/config/output-hints.js';
export type { Confirmation } from '../../../shared/contract.js';
export type { ErrorCode, Problem } from '../../../shared/errors.js';
export { FoyerError } from '../../../shared/errors.js';
export type { Json, JsonObject, JsonSchema } from '../../../shared/json.js';
export type { Caller, User } from '../../../shared/user.js';
export type { ArgumentsOf } from '../../tools/local/define-tool.js';
export {
  defineTool,
  type PreviewContext,
  type Tool,
  type ToolContext,
  ToolError,
} from '../../tools/local/define-tool.js';
export type { AgentManifest } from './documents.js';
export { type AgentHandler, type AgentHandlerOptions, createAgentHandler } from './handler.js';
export { createVerifier, type Verifier, type VerifierOptions } from './verifier.js';
