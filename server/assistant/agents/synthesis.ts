import type { Scope } from '../../conversations/journal/scope.js';
import { StepError } from '../../conversations/journal/step-record.js';
import type { AgentOutput } from '../../models/model.js';
import { untrusted } from '../../platform/text/tags.js';
import { notesMessage } from './notes.js';
import { recordNotes } from './past-calls.js';
import { historyMessages, outputsNote, READING_RULES } from './prompts.js';
import type { Member } from './team.js';
import type { TurnFacts } from './turn-facts.js';
import type { TurnModel } from './turn-model.js';

function synthesisPrompt(assistantName: string): string {
  return `You are ${assistantName}, the assistant on a website. Findings for the customer's last message follow it.
Write one brief answer from them, in the customer's language, in Markdown. Keep every fact, figure and [1]-style citation as it is,
add none, and say plainly what could not be done or has an unknown outcome. Do not mention findings or agents.
${READING_RULES}`;
}

/** One answer from several. If the call fails, the answers stand side by side, so no work is lost. */
export async function synthesise(
  { model, facts }: { model: TurnModel; facts: TurnFacts },
  scope: Scope,
  { query, outputs, speaker, stream }: { query: string; outputs: AgentOutput[]; speaker?: Member; stream: boolean },
): Promise<string> {
  const { supervisor, defaults } = facts.config;
  const llm = speaker?.config.llm ?? defaults.llm;
  const request = {
    purpose: { kind: 'synthesis', query, outputs } as const,
    system: supervisor.synthesis_system_prompt ?? synthesisPrompt(supervisor.assistant_name),
    messages: [
      ...historyMessages(facts.history),
      notesMessage(facts, recordNotes(facts)),
      { role: 'user', text: untrusted(query) } as const,
      { role: 'user', text: outputsNote(outputs) } as const,
    ],
  };
  const reply = await model.ask(scope, { request, llm }, { stream, speaker }).catch((error: unknown) => {
    if (error instanceof StepError && error.code === 'blocked') throw error;
  });
  if (reply?.text.trim()) return reply.text;
  const text = outputs.flatMap((output) => (output.failed ? [] : [output.text])).join('\n\n');
  if (stream) await model.voice.say(scope.at('#parts'), text, speaker);
  return text;
}
