import type { ModelCheck } from '../../../shared/admin/setup.js';
import { FoyerError } from '../../../shared/errors.js';
import { limited } from '../../models/confinement.js';
import { type ModelRequest, OFFLINE_MODEL } from '../../models/model.js';
import type { Draft } from '../../tenants/draft.js';
import type { MeteredModels, Payer } from '../../tenants/limits/metered-models.js';

const WAIT_SECONDS = 60;
const GREETING: ModelRequest = {
  purpose: { kind: 'custom' },
  system: 'Answer with one word.',
  messages: [{ role: 'user', text: 'Say OK.' }],
};

/** It leaves the fallback out, which would hide a wrong key. */
export async function checkModel(
  models: Pick<MeteredModels, 'generate' | 'modelOf'>,
  { config, ...standing }: Draft,
  payer: Omit<Payer, 'providers'>,
): Promise<ModelCheck> {
  const providers = limited(config.providers, standing);
  const choice = { ...payer, providers, llm: { ...config.defaults.llm, fallback_model: undefined } };
  const model = models.modelOf(choice);
  if (model === OFFLINE_MODEL) return { model };
  const signal = AbortSignal.timeout(WAIT_SECONDS * 1000);
  try {
    const reply = await models.generate(GREETING, choice, { signal });
    return reply.model === model ? { model } : { model, problem: 'Today’s cap on tokens has been reached.' };
  } catch (error) {
    if (signal.aborted) return { model, problem: `It did not answer within ${WAIT_SECONDS} seconds.` };
    if (error instanceof FoyerError) return { model, problem: error.message };
    throw error;
  }
}
