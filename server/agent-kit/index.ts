export type { Preview, Risk } from '../../shared/cards.js';
export { FoyerError } from '../../shared/errors.js';
export {
  defineTool,
  type PreviewContext,
  type Tool,
  type ToolContext,
  ToolError,
} from '../contracts/local/define-tool.js';
export type { OutputHints } from '../contracts/output-hints.js';
export type { Caller, User } from '../identity/user.js';
export { type AgentHandler, type AgentHandlerOptions, createAgentHandler } from './handler.js';
export { createVerifier, type Verifier, type VerifierOptions } from './verifier.js';
