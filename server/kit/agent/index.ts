export type { Preview, Risk } from '../../../shared/cards.js';
export type { OutputHints } from '../../../shared/config/output-hints.js';
export { FoyerError } from '../../../shared/errors.js';
export type { Caller, User } from '../../../shared/user.js';
export {
  defineTool,
  type PreviewContext,
  type Tool,
  type ToolContext,
  ToolError,
} from '../../tools/local/define-tool.js';
export { type AgentHandler, type AgentHandlerOptions, createAgentHandler } from './handler.js';
export { createVerifier, type Verifier, type VerifierOptions } from './verifier.js';
