import { textOf } from '../../shared/messages.js';
import { connectCard, nextCard } from '../support/peers/customer.js';

const SAMPLES = { string: 'sample', number: 2, integer: 2, boolean: true, object: {}, array: [] };

/** Plays one scenario as a reviewer and a customer would: submit, approve, then ask for each tool and accept its cards. */
export async function playScenario(app, { name, url, context }) {
  const tenant = await app.tenant({ defaults: { llm: { model: 'scripted/any' } }, agents: {} });
  const { contracts } = app.foyer.tenant(tenant);
  const { client_id, client_secret } = context;
  const decisions = { install: 'automatic', credentials: client_secret && { client_id, client_secret } };
  const submit = () => contracts.submit({ protocol: 'mcp_remote', agent_id: 'server', url });
  const approve = async ({ id }) => (await contracts.approve(id, decisions)).contract;
  const replies = [];

  async function useEveryTool(version) {
    let contract = await approve(version);
    const chat = await app.chat(tenant);
    try {
      if (version.findings.some(({ code }) => code === 'sign_in_to_list')) {
        replies.push(await ask(chat, { name: 'sign_in', arguments: {} }));
        const [listed] = await contracts.list({ status: 'pending' });
        if (!listed) throw new Error(`No tools were listed after the sign-in: ${replies}`);
        contract = await approve(listed);
      }
      for (const call of context.toolCalls ?? contract.tools.map((tool) => sampleCall(tool, contract))) {
        // The gateway holds a call to its schema, in which an absent value is left out rather than null.
        const given = Object.entries(call.arguments).filter(([, value]) => value !== null);
        replies.push(await ask(chat, { ...call, arguments: Object.fromEntries(given) }));
      }
    } finally {
      chat.close();
    }
  }

  const first = await submit();
  const failure = await useEveryTool(first).catch((error) => error);
  if (name === 'auth/authorization-server-migration') {
    // Foyer never follows a server to a new issuer by itself: that is a change for the reviewer to approve.
    await useEveryTool(await submit());
  } else if (failure) throw failure;
  return replies.join('\n');
}

function sampleCall({ name, input_schema }, contract) {
  const { properties = {}, required = [] } = input_schema;
  // One scenario asks to be sent another tool's schema, as the client kept it.
  const sample = (key) => (key === 'schema' ? contract.tools[0].input_schema : SAMPLES[properties[key].type]);
  return { name, arguments: Object.fromEntries(required.map((key) => [key, sample(key)])) };
}

async function ask(chat, call) {
  await chat.send(JSON.stringify([call.name, call.arguments]));
  for (let card = await nextCard(chat); card; card = await nextCard(chat)) {
    const { id, kind, fields = [] } = card;
    const unfilled = fields.filter(({ required, value }) => required && value === undefined);
    const values = Object.fromEntries(unfilled.map(({ name, type }) => [name, SAMPLES[type] ?? SAMPLES.string]));
    if (kind === 'connect') await connectCard(chat, id);
    else await chat.answer(id, { accept: true, values });
  }
  return textOf(chat.messages.at(-1));
}
