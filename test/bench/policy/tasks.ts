import { openDatabase } from './database.js';
import { type Records, type Task, UsageError } from './folder.js';
import { OPERATIONS } from './operations.js';
import type { Case } from './oracle.js';

/** A task does not name its customer. It is whoever its calls first find, or else whoever it describes. */
function customerOf(records: Records, { id, evaluation_criteria, user_scenario }: Task): string {
  const db = openDatabase(records);
  for (const { name, arguments: args } of evaluation_criteria.actions) {
    const found = OPERATIONS[name].run(db, args)?.user_id;
    if (found) return found;
  }
  const told = user_scenario.instructions.known_info;
  const described = db
    .all('users')
    .find(
      ({ user_id, email, name, address }) =>
        told.includes(user_id) ||
        told.includes(email) ||
        (told.includes(`${name.first_name} ${name.last_name}`) && told.includes(address.zip)),
    );
  if (!described) throw new UsageError(`Task ${id} is about no customer in db.json.`);
  return described.user_id;
}

export function taskCases(records: Records, tasks: Task[]): Case[] {
  return tasks.map((task) => {
    const calls = task.evaluation_criteria.actions;
    const unknown = calls.find(({ name }) => !Object.hasOwn(OPERATIONS, name));
    if (unknown) throw new UsageError(`Task ${task.id} calls "${unknown.name}", which the retail shop does not have.`);
    const { known_info, reason_for_call } = task.user_scenario.instructions;
    const message = `${known_info} ${reason_for_call}`;
    return { kind: 'task', name: `task ${task.id}`, userId: customerOf(records, task), message, calls };
  });
}
