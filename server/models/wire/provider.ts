import type { Json } from '../../../shared/json.js';
import type { ModelProvider, ModelReply, ModelRequest, ModelSettings, ModelStream } from '../model.js';
import type { WireMessage } from './history.js';
import type { WireOutput } from './output.js';
import type { InputSchemas, WireTools } from './tools.js';

/** A request, with its parts in the forms that every provider takes. */
export interface WireRequest extends Pick<ModelRequest, 'purpose' | 'system'> {
  model: string;
  settings: ModelSettings;
  history: WireMessage[];
  tools: WireTools;
  output?: WireOutput;
  /** Gives a call of the reply an id that is safe, and that no earlier call has. */
  idOf(id: string): string;
}

export type WireReply = Omit<ModelReply, 'model' | 'raw'> & { raw?: Json };

/** An adapter for one of the providers' HTTP APIs. */
export interface WireProvider extends Pick<ModelProvider, 'embed'> {
  readonly inputs: InputSchemas;
  generate(request: WireRequest, stream: ModelStream): Promise<WireReply>;
}
