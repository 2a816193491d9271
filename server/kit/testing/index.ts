export type { Risk } from '../../../shared/cards.js';
export type { Json, JsonObject, JsonSchema } from '../../../shared/json.js';
export type { PageContext } from '../../../shared/requests.js';
export type { Usage } from '../../../shared/usage.js';
export type * from '../../models/types.js';
export { type Script, type ScriptedModel, type ScriptedReply, scriptedModel } from './scripted-model.js';
