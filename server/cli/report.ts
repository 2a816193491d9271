import type { FileProblem } from './files/fragments.js';
import type { LoadedConfig } from './files/load-config.js';

export const OFFLINE_NOTICE = [
  'No language model is in use: offline/keywords matches words, and does not understand or write.',
  'For a real model, set ANTHROPIC_API_KEY (or OPENAI_API_KEY or GEMINI_API_KEY), in .env or the environment, and start again.',
  'To choose one, or to use Ollama, set defaults.llm.model in the config.',
].join('\n');

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Prints each problem as `file:line: message`, which editors and terminals can follow. */
export function printProblems({ errors, warnings, unported }: LoadedConfig): void {
  for (const warning of warnings) console.error(`${placeOf(warning)}: warning: ${warning.message}`);
  for (const error of errors) console.error(`${placeOf(error)}: ${error.message}`);
  if (unported.length === 0) return;
  console.error('\nLeft to port. Export each from a JavaScript module, and pass that module with --code:');
  const lines = unported.map(({ kind, python, name }) => {
    const shape = kind === 'tool' ? `function ${name}(args, context)` : `class ${name} extends Agent`;
    return `  ${python} → export ${shape}`;
  });
  console.error([...new Set(lines)].join('\n'));
}

function placeOf({ file, line }: FileProblem): string {
  return line === undefined ? file : `${file}:${line}`;
}

export function unguardedLines(tools: string[] = []): string[] {
  return tools.length > 0 ? [`These tools change something and have no rule: ${tools.join(', ')}.`] : [];
}
