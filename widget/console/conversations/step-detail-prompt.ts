import type { Prompt, PromptMessage } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { count, plural } from '../ui/format.js';
import { jsonBlock } from '../ui/text.js';

const SPEAKERS = { user: 'Customer', assistant: 'Assistant' };

/** What a model call was sent, in the order in which the model read it. The long, unchanging parts are folded. */
export function promptDetail({ system, tools, schema, messages }: Prompt): TemplateResult {
  const sizes = [plural(messages.length, 'message'), tools.length > 0 && plural(tools.length, 'tool')];
  return html`<details class="prompt">
    <summary>What it was sent <small>${sizes.filter(Boolean).join(', ')}</small></summary>
    <div class="stack tight">
      ${fold('System prompt', system, `${count(system.length)} characters`)}
      ${tools.map(({ name, ...tool }) => fold(html`Tool <bdi>${name}</bdi>`, tool))}
      ${schema ? fold('Shape of the answer', schema) : nothing}
      ${messages.map(message)}
    </div>
  </details>`;
}

function fold(title: unknown, value: unknown, size?: string): TemplateResult {
  return html`<details><summary>${title} <small>${size}</small></summary>${jsonBlock(value)}</details>`;
}

function block(title: unknown, value: unknown): TemplateResult {
  return html`<div><small>${title}</small>${jsonBlock(value)}</div>`;
}

function message(sent: PromptMessage): unknown {
  if (sent.role === 'tool') return sent.results.map(({ content }) => block('Result', content));
  const speaker = sent.text.startsWith('<notes>') ? 'Notes from Foyer' : SPEAKERS[sent.role];
  const images = sent.role === 'user' && sent.images?.length ? `, with ${plural(sent.images.length, 'image')}` : '';
  const calls = sent.role === 'assistant' ? (sent.calls ?? []) : [];
  return html`${sent.text || images ? block(speaker + images, sent.text) : nothing}
    ${calls.map(({ name, arguments: given }) => block(html`Assistant asked for <bdi>${name}</bdi>`, given))}`;
}
