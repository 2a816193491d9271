import type { FormField } from '../../../shared/cards.js';
import type { AgentContractTool } from '../../../shared/contract.js';
import type { JsonObject } from '../../../shared/json.js';
import { isLongNumber, mapLeaves, NUMBER_MARK } from '../../../shared/long-numbers.js';
import { check } from '../../platform/schemas/check.js';
import type { CallSetting } from './call-request.js';

/**
 * Where a call's arguments hold digits that must go out as a number. The schema decides; where it takes either kind,
 * they go as this conversation last met them.
 */
export async function numbersIn(
  args: JsonObject,
  tool: AgentContractTool,
  { caller, notes, ledger }: Pick<CallSetting, 'caller' | 'notes' | 'ledger'>,
): Promise<string[]> {
  let holdsOne = false;
  mapLeaves(args, (leaf) => {
    holdsOne ||= typeof leaf === 'string' && isLongNumber(leaf);
  });
  if (!holdsOne) return [];
  const seen = [...(notes.numbers ?? []), ...(ledger.notes.numbers ?? [])];
  return (await check(tool.input_schema, args, { tenant: caller.tenant }, seen)).numbers;
}

/** Keeps, for later calls, the long numbers that a result or a model wrote without quotes. */
export function noteNumbers({ notes }: CallSetting['ledger'], numbers: string[] | undefined): void {
  if (numbers?.length) notes.numbers = [...(notes.numbers ?? []), ...numbers];
}

/** The answers to an agent's form, with the long numbers of its number fields marked for the adapter. */
export function markedAnswers(fields: FormField[], values: JsonObject | undefined): JsonObject | undefined {
  const takesNumbers = (name: unknown): boolean =>
    fields.some((field) => field.name === name && ['integer', 'number'].includes(field.type));
  return (
    values &&
    mapLeaves(values, (leaf, [name]) =>
      typeof leaf === 'string' && isLongNumber(leaf) && takesNumbers(name) ? NUMBER_MARK + leaf : leaf,
    )
  );
}
