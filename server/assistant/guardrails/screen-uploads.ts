import { FoyerError } from '../../../shared/errors.js';
import type { UploadScreen } from '../../conversations/files/files.js';
import type { RateLimits } from '../../tenants/limits/rate-limits.js';
import type { Tenants } from '../../tenants/tenants.js';
import type { Guardrails } from './guardrails.js';
import { InputScreen } from './screen-input.js';

interface UploadServices {
  tenants: Pick<Tenants, 'current'>;
  limits: Pick<RateLimits, 'admitScreening'>;
  guardrails: Pick<Guardrails, 'screen'>;
}

/** A file is checked as it is uploaded, so that what a rule refuses is never stored. */
export function screenUploads({ tenants, limits, guardrails }: UploadServices): UploadScreen {
  return async (caller, conversationId, file) => {
    const { config } = await tenants.current(caller.tenant);
    const screen = new InputScreen(guardrails, { config, caller, conversationId });
    if (!screen.hasRules) return file;
    limits.admitScreening('file', caller, config.limits);
    return screen.file(file).catch(() => {
      throw new FoyerError('blocked', 'This file holds something that cannot be accepted in this chat.');
    });
  };
}
