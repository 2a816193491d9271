export type { Risk } from '../../../shared/cards.js';
export type { Json, JsonObject, JsonSchema } from '../../../shared/json.js';
export type { Usage } from '../../../shared/usage.js';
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
} from '../../models/model.js';
export { type Script, type ScriptedModel, type ScriptedReply, scriptedModel } from './scripted-model.js';
