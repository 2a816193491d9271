// The public types of a model provider, which `foyer-chat` and `foyer-chat/testing` both export.

export type {
  AgentOutput,
  ModelCall,
  ModelMessage,
  ModelProvider,
  ModelReply,
  ModelRequest,
  ModelSettings,
  ModelStream,
  ModelTool,
  ModelToolResult,
  NumberedPassage,
  Outcome,
  PastCall,
  Purpose,
  RawReply,
  RouteChoice,
} from './model.js';
