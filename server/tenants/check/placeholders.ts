import { type Findings, type Path, suggest } from './findings.js';

const ROOTS = ['query', 'user', 'previous', 'steps'];
const USER_FIELDS = ['id', 'name', 'email', 'attributes'];

/** Reports each `{{path}}` in a skill's step that could never find a value. `earlier` steps run before this one. */
export function checkPlaceholders(value: unknown, earlier: number, at: Path, findings: Findings): void {
  if (typeof value === 'object' && value !== null) {
    for (const child of Object.values(value)) checkPlaceholders(child, earlier, at, findings);
  }
  if (typeof value !== 'string') return;
  for (const [whole, path = ''] of value.matchAll(/\{\{\s*([^{}\s]+)\s*\}\}/g)) {
    const problem = problemOf(path.split(/[.[\]]+/), earlier);
    if (problem) findings.error(at, `${whole} ${problem}`);
  }
}

function problemOf([root = '', field]: string[], earlier: number): string | undefined {
  if (!ROOTS.includes(root)) return `refers to nothing. ${suggest(root, ROOTS)}`;
  if (root === 'user' && field && !USER_FIELDS.includes(field))
    return `refers to nothing. ${suggest(field, USER_FIELDS)}`;
  const step = root === 'previous' ? earlier : Number(field);
  if ((root === 'previous' || (root === 'steps' && field)) && !(step >= 1 && step <= earlier)) {
    return `refers to a step that has not run. Steps count from 1, and this is step ${earlier + 1}.`;
  }
  return undefined;
}
