import { z } from 'zod';
import type { Risk } from '../../../shared/cards.js';
import { type AgentContractTool, defaultConfirmation, type Finding } from '../../../shared/contract.js';
import { titleOf } from '../remote/text.js';
import type { Card } from './card.js';

const RISKS: Risk[] = ['read', 'write', 'side_effect', 'admin'];
const RISK_TAG = 'risk:';

const optionalText = z.string().optional().catch(undefined);
const words = z.array(z.string()).catch([]);

const skillSchema = z.object({
  id: z.string().regex(/^\P{C}{1,128}$/u),
  name: optionalText,
  description: optionalText,
  tags: words,
  examples: words,
});

type Skill = z.infer<typeof skillSchema>;

export interface Skills {
  tools: AgentContractTool[];
  categories: string[];
  findings: Finding[];
}

/** A message cannot choose a skill, so the peer may do anything that it can, and every tool carries its highest risk. */
export function readSkills(card: Card, scopes: string[]): Skills {
  const skills = new Map<string, Skill>();
  const findings: Finding[] = [];
  const risks = card.skills.map((entry, index) => {
    const skill = skillSchema.safeParse(entry).data;
    if (skill && !skills.has(skill.id)) skills.set(skill.id, skill);
    else {
      const why = skill ? `an earlier skill has the id "${skill.id}"` : 'it needs an id of 1 to 128 visible characters';
      findings.push({ severity: 'error', code: 'unusable_tool', message: `Skill ${index + 1} is left out: ${why}.` });
    }
    return RISKS.findLast((risk) => skill?.tags.includes(RISK_TAG + risk)) ?? 'write';
  });
  const risk = RISKS.findLast((level) => risks.includes(level)) ?? 'write';

  const whole: Skill = { id: 'ask', name: card.name, description: card.description, tags: [], examples: [] };
  const offered = card.skills.length === 0 ? [whole] : [...skills.values()];
  const tags = offered.flatMap((skill) => skill.tags).filter((tag) => !tag.startsWith(RISK_TAG));
  return { tools: offered.map((skill) => toolOf(skill, risk, scopes)), categories: [...new Set(tags)], findings };
}

function toolOf(skill: Skill, risk: Risk, scopes: string[]): AgentContractTool {
  const title = skill.name || titleOf(skill.id);
  const description = 'What to ask of the agent, in plain words, with every detail that it needs.';
  return {
    name: skill.id,
    title,
    description: skill.description || title,
    input_schema: {
      type: 'object',
      properties: { message: { type: 'string', minLength: 1, description } },
      required: ['message'],
      additionalProperties: false,
    },
    risk,
    confirmation: defaultConfirmation(risk),
    scopes,
    idempotent: false,
    ...(skill.examples.length > 0 && { intents: skill.examples }),
  };
}
