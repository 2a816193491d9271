import { z } from 'zod';

/** An OpenID Connect provider that staff may sign in with. Register `<publicUrl>/console/` with it as the redirect URI. */
export interface OidcOptions {
  /** Such as `https://accounts.google.com`. */
  issuer: string;
  clientId: string;
  /** Omit it for a public client. */
  clientSecret?: string;
  /** For the button "Continue with …". Default: `single sign-on`. */
  name?: string;
}

export const oidcSchema = z.strictObject({
  issuer: z
    .url({ error: 'must be a URL, such as "https://accounts.google.com"' })
    .regex(
      /^https:|^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/,
      'must be https, unless it is on this machine',
    ),
  clientId: z.string('is needed').min(1),
  clientSecret: z.string().min(1).optional(),
  name: z.string().min(1).max(40).optional(),
});
