import { isJsonObject, type Json } from './json.js';

/** The value at a dotted path such as `items.0.price`. An empty path, or `.`, is the value itself. */
export function valueAt(root: Json | undefined, path: string): Json | undefined {
  if (isJsonObject(root) && Object.hasOwn(root, path)) return root[path];
  return (path && path !== '.' ? path.split('.') : []).reduce<Json | undefined>((value, key) => {
    if (Array.isArray(value))
      return /^\d+$/.test(key) ? value[Number(key)] : key === 'length' ? value.length : undefined;
    return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  }, root);
}
