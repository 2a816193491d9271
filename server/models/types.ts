// The public types of a model provider, which `foyer-chat` and `foyer-chat/testing` both export.

export type {
  AgentOutput,
  Choice,
  Confidence,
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
  RouteAgent,
  RouteChoice,
} from './model.js';
