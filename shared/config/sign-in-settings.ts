import { z } from 'zod';

/** Foyer's own part of an authorization request, on which the safety of the flow rests. */
const RESERVED =
  /^(response_(type|mode)|client_(id|secret)|redirect_uri|state|code_challenge(_method)?|scope|resource|request(_uri)?)$/;

const scopes = z.union([z.record(z.string(), z.string()), z.array(z.string())]);

/** What a reviewer can say about an OAuth sign-in, in `submit` and in `mcp_servers`. Each replaces what was discovered. */
export const signInSettings = {
  /** The issuer that the server's metadata and its `iss` must name. Default: the address that the metadata came from. */
  issuer: z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }).optional(),
  /** RFC 8707. `false` leaves it out of every request. */
  resource: z.union([z.url(), z.literal(false)], 'must be a URI, or false').optional(),
  /** Names, or names with words for the connect card. */
  scopes: scopes.optional(),
  /** Between the scopes of an authorization request. Default: a space. */
  scope_separator: z.enum([' ', ',']).optional(),
  /** Added to the authorization request. `false` leaves out one that Foyer would add, such as `prompt`. */
  authorization_params: z
    .record(z.string(), z.union([z.string(), z.literal(false)], 'must be a string, or false to leave it out'))
    .superRefine((params, context) => {
      for (const name of Object.keys(params).filter((name) => RESERVED.test(name))) {
        context.addIssue({ code: 'custom', path: [name], message: 'is set by Foyer' });
      }
    })
    .optional(),
};
