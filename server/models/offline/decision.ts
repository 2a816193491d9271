import type { Choice } from '../model.js';

export interface Decision {
  mode: 'direct' | 'parallel' | 'sequential' | 'skill';
  agents: { name: string; task: string }[];
  skill: string;
  reply: string;
  choices?: Choice[];
}

export type Task = [agent: string, task: string];

export function direct(reply: string): Decision {
  return { mode: 'direct', agents: [], skill: '', reply };
}

export function toAgents(tasks: Task[], query: string): Decision {
  const mode = tasks.length > 1 && /\b(?:then|after that)\b/i.test(query) ? 'sequential' : 'parallel';
  return { mode, agents: tasks.map(([name, task]) => ({ name, task })), skill: '', reply: '' };
}

export function toSkill(skill: string): Decision {
  return { mode: 'skill', agents: [], skill, reply: '' };
}
