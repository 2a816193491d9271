export const BASIC_KEYWORDS = ['type', 'description', 'enum', 'items', 'properties', 'required', 'anyOf'];

export function rule(holds: unknown, message: string): void {
  if (!holds) throw new Error(message);
}

export function onlyKeys(object: object, allowed: string[], where: string): void {
  for (const key of Object.keys(object)) rule(allowed.includes(key), `${where}${key}: Extra inputs are not permitted`);
}

/** A schema and every schema inside it. */
export function* schemasIn(schema) {
  if (typeof schema !== 'object' || schema === null) return;
  yield schema;
  const { properties = {}, $defs = {}, anyOf = [], oneOf = [], allOf = [], prefixItems = [] } = schema;
  const inner = [...Object.values(properties), ...Object.values($defs), ...anyOf, ...oneOf, ...allOf, ...prefixItems];
  for (const child of [...inner, schema.items, schema.additionalProperties, schema.not]) yield* schemasIn(child);
}

export function checkStrictFormat({ strict, schema } = {}): void {
  for (const part of schemasIn(strict && schema)) {
    if (part.type !== 'object') continue;
    const required = Object.keys(part.properties).every((key) => part.required?.includes(key));
    rule(required && part.additionalProperties === false, 'Strict objects must be closed, with all keys required');
  }
}

export function checkObjectRoot(schema, where: string): void {
  rule(schema?.type === 'object', `${where}.type: Input should be 'object'`);
  for (const key of ['oneOf', 'anyOf', 'allOf']) rule(!(key in schema), `${where} does not support ${key} at the top`);
}
