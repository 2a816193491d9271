export type { Preview, Risk } from '../../../shared/cards.js';
export { FoyerError } from '../../../shared/errors.js';
export type { OutputHints } from '../../platform/config/output-hints.js';
export type { Caller, User } from '../../platform/identity/user.js';
export {
  defineTool,
  type PreviewContext,
  type Tool,
  type ToolContext,
  ToolError,
} from '../../tools/local/define-tool.js';
export { type AgentHandler, type AgentHandlerOptions, createAgentHandler } from './handler.js';
export { createVerifier, type Verifier, type VerifierOptions } from './verifier.js';
