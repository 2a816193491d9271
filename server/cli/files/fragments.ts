import { basename, extname } from 'node:path';
import { isRecord } from '../../../shared/json.js';
import type { Finding, Path } from '../../tenants/check/findings.js';
import { parseYaml, type Spot, type YamlDocument } from '../../tenants/check/parse-yaml.js';
import { FileError, readText } from './read-text.js';
import { Variables } from './variables.js';

const FRONT_MATTER = /^(\s*)---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const AGENT_KEYS = ['description', 'prompt'];

/** A problem as the command line reports it. */
export interface FileProblem {
  file: string;
  line?: number;
  /** Dotted, within the whole config. Empty for a problem with the file itself. */
  path: string;
  message: string;
}

/** The part of a config that one file gives. */
export interface Fragment {
  file: string;
  value: Record<string, unknown>;
  find(at: Path): Spot;
  /** References to variables that are not set. */
  unset: Finding[];
}

export async function readFragments(
  file: string,
  env: NodeJS.ProcessEnv,
): Promise<{ fragments: Fragment[]; errors: FileProblem[] }> {
  try {
    const variables = new Variables(env);
    const text = variables.mask(await readText(file));
    const markdown = isMarkdown(file) ? splitMarkdown(text) : undefined;
    const { documents, errors } = parseYaml(markdown?.frontMatter ?? text);
    if (errors.length > 0) return { fragments: [], errors: errors.map((error) => ({ file, path: '', ...error })) };

    const whole = markdown ? [withBody(file, documents[0], markdown)] : documents;
    return { fragments: whole.map((document) => fragmentOf(file, document, variables)), errors: [] };
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    return { fragments: [], errors: [{ file, line: error.line, path: '', message: error.message }] };
  }
}

export function isMarkdown(file: string): boolean {
  return /\.(md|markdown)$/i.test(file);
}

/** The front matter of these holds the keys of the whole tenant, and their text is for people. */
function isRootMarkdown(file: string): boolean {
  return /^(foyer|orchid)\.md$/i.test(basename(file));
}

interface Markdown {
  /** Padded, so that its lines have the numbers that they have in the file. */
  frontMatter: string;
  body: string;
  bodyLine: number;
}

function splitMarkdown(text: string): Markdown {
  const [head, blank = '', yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  if (head === undefined) {
    throw new FileError(
      /^\s*---/.test(text)
        ? 'the front matter is never closed. End it with a line of "---".'
        : 'a Markdown agent starts with front matter: a line of "---", then "description: …", then "---" again.',
      1,
    );
  }
  const frontMatter = '\n'.repeat(blank.split('\n').length) + yaml;
  return { frontMatter, body: text.slice(head.length).trim(), bodyLine: head.split('\n').length };
}

function withBody(file: string, document: YamlDocument | undefined, { body, bodyLine }: Markdown): YamlDocument {
  const { value, find } = document ?? { value: {}, find: () => ({ line: 1, depth: 0 }) };
  if (!isRecord(value) || body === '' || isRootMarkdown(file)) return { value, find };
  if (value.prompt) {
    throw new FileError(
      'the text below the front matter is the prompt. Remove "prompt", or that text.',
      find(['prompt']).line,
    );
  }
  return {
    value: { ...value, prompt: body },
    find: (at) => (at[0] === 'prompt' ? { line: bodyLine, depth: at.length } : find(at)),
  };
}

function fragmentOf(file: string, document: YamlDocument, variables: Variables): Fragment {
  const value = variables.fill(document.value);
  const unset = variables.unset.splice(0);
  if (!isRecord(value)) {
    throw new FileError(
      'this file must hold keys and values, such as "agents:" with the agents below it.',
      document.find([]).line,
    );
  }
  const isAgent = isMarkdown(file)
    ? !isRootMarkdown(file)
    : !('agents' in value) && AGENT_KEYS.some((key) => key in value);
  if (!isAgent) return { file, value, find: document.find, unset };

  const name = typeof value.name === 'string' ? value.name : basename(file, extname(file));
  return {
    file,
    value: { agents: { [name]: value } },
    find(at) {
      if (at[0] !== 'agents' || at[1] !== name) return { line: 1, depth: 0 };
      const spot = document.find(at.slice(2));
      return { ...spot, depth: spot.depth + 2 };
    },
    unset: unset.map(({ at, message }) => ({ at: ['agents', name, ...at], message })),
  };
}
