import { FoyerError, messageOf } from '../../../shared/errors.js';
import type { Json } from '../../../shared/json.js';
import { parseJsonExact } from '../../../shared/long-numbers.js';
import { offload } from '../../platform/offload/offload.js';
import type { Lane } from '../../platform/offload/process-pool.js';
import { withExactChoices } from './exact-choices.js';
import { checkExtent } from './extent.js';

/** YAML is read at about a millisecond a kilobyte. */
const SHORT_CHARS = 8000;

/** The value of JSON or YAML text that was handed over in place of a URL. Text that is neither is `invalid_contract`. */
export async function readGiven(text: string, lane: Lane): Promise<unknown> {
  // Aliases can make a short text slow too.
  const isQuick = text.length <= SHORT_CHARS && !/(?:^|[\s,[{])&\S/.test(text);
  return JSON.parse(await (isQuick ? asJson(text) : offload({ module: import.meta.url, run: asJson }, text, lane)));
}

export async function asJson(text: string): Promise<string> {
  const value = parseJsonExact(text) ?? (await fromYaml(text));
  checkExtent(value, 'The document');
  return JSON.stringify(withExactChoices(value));
}

async function fromYaml(text: string): Promise<Json> {
  const { yamlDocuments } = await import('./yaml.js');
  try {
    const [value = null, ...others] = yamlDocuments(text);
    if (others.length > 0) throw new Error('it holds several documents');
    // The core schema has nothing but JSON's types.
    return value as Json;
  } catch (error) {
    throw new FoyerError('invalid_contract', `The document is neither JSON nor YAML: ${messageOf(error)}`);
  }
}
