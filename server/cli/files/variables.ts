import { isRecord } from '../../../shared/json.js';
import type { Finding, Path } from '../../tenants/check/findings.js';

const REFERENCE = /\$?\$\{[A-Za-z_]\w*(?::-[^}\n]*)?\}/g;
const MASK = /\ue000(\d+)\ue001/g;

/**
 * `${VAR}` and `${VAR:-default}` in one file; `$${VAR}` is the text itself. References are masked while YAML is parsed and
 * filled in afterwards: so `[${A}]` parses, a comment needs no variable, and a value cannot change the document's shape.
 */
export class Variables {
  readonly unset: Finding[] = [];
  readonly #env: NodeJS.ProcessEnv;
  readonly #references: string[] = [];

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  mask(text: string): string {
    return text.replace(REFERENCE, (reference) => `\ue000${this.#references.push(reference) - 1}\ue001`);
  }

  /** A value that is one variable, and comes out empty, counts as absent. */
  fill(value: unknown, at: Path = []): unknown {
    if (typeof value === 'string') return this.#fillText(value, at) || (value === '' ? '' : null);
    if (Array.isArray(value)) {
      return value.flatMap((item, index) => {
        const filled = this.fill(item, [...at, index]);
        return filled === null && item !== null ? [] : [filled];
      });
    }
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [this.#fillText(key, at), this.fill(child, [...at, key])]),
    );
  }

  #fillText(text: string, at: Path): string {
    return text.replace(MASK, (mask, index: string) => {
      const reference = this.#references[Number(index)] ?? mask;
      if (reference.startsWith('$$')) return reference.slice(1);
      const [, name = '', fallback] = /^\$\{(\w+)(?::-(.*))?\}$/.exec(reference) ?? [];
      const given = Object.hasOwn(this.#env, name) ? this.#env[name] : undefined;
      const value = fallback === undefined ? given : given || fallback;
      if (value !== undefined) return value;
      this.unset.push({
        at,
        message: `the variable ${name} is not set. Set it, give a default as \${${name}:-value}, or write $\${${name}} for the text itself.`,
      });
      return reference;
    });
  }
}
