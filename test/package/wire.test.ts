import { expect, it } from 'vitest';
import { z } from 'zod';
import { OPERATIONS } from '../../shared/admin/operations.js';
import { handshakeSchema, requestSchemas } from '../../shared/requests.js';

// What programs rely on beside the typed entries. An addition is recorded with `npx vitest run test/package/wire -u`.

it('keeps its socket requests and admin routes', async () => {
  const fieldsOf = (schema) => {
    const { properties = {}, required = [] } = z.toJSONSchema(schema, { io: 'input' });
    return Object.keys(properties)
      .map((name) => (required.includes(name) ? name : `${name}?`))
      .join(', ');
  };
  const requests = Object.entries({ handshake: handshakeSchema, ...requestSchemas }).map(
    ([name, schema]) => `${name} { ${fieldsOf(schema)} }`,
  );
  const routes = Object.entries(OPERATIONS).map(
    ([name, [access, route, ...parameters]]) => `${route}: ${name}(${parameters.join(', ')}), for ${access}`,
  );
  await expect(`${requests.join('\n')}\n\n${routes.join('\n')}\n`).toMatchFileSnapshot('../../api/wire.txt');
});
