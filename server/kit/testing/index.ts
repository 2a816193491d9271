export type { ModelRequest, ModelStream, Purpose } from '../../models/model.js';
export { type Script, type ScriptedModel, type ScriptedReply, scriptedModel } from './scripted-model.js';
