import { Agent } from './agent.js';
import type { AgentTurn } from './agent-turn.js';
import { Planner } from './planner.js';
import { ToolLoop } from './tool-loop.js';

/** The agent that runs from config alone: it retrieves, then runs the tool loop, with its skills beside its tools. */
export class GenericAgent extends Agent {
  async run(turn: AgentTurn): Promise<string> {
    const passages = await turn.retrieve(turn.query, { namespace: this.ragNamespace });
    const loop = new ToolLoop(turn, await Planner.of(turn), this.name, passages);
    const answer = await loop.run(this.config.max_rounds);
    return answer?.trim() ? answer : this.summarise(turn, loop.results, passages);
  }
}
