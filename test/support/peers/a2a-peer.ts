import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import * as server10 from '@a2a-js/sdk/server';
import * as express10 from '@a2a-js/sdk/server/express';
import * as server03 from 'a2a03/server';
import * as express03 from 'a2a03/server/express';
import express from 'express';
import { serve } from './serve.js';

const skills = [
  { id: 'quote', name: 'Quote a parcel', description: 'Prices', tags: ['post', 'risk:read'], examples: ['How much?'] },
  { id: 'ship', name: 'Ship a parcel', description: 'Books a courier', tags: ['post'] },
];
const about = {
  name: 'Courier',
  description: 'Ships parcels',
  version: '3.1.0',
  provider: { organization: 'Courier Ltd', url: 'https://courier.example' },
  defaultInputModes: ['text/plain'],
  defaultOutputModes: ['text/plain'],
  skills,
};

/** How each SDK line words the same card and events. Parts are given in the 1.0 form. */
const lines = {
  '1.0': {
    server: server10,
    express: express10,
    card: ({ url, binding, capabilities }) =>
      AgentCard.fromJSON({
        ...about,
        capabilities,
        supportedInterfaces: [{ url, protocolBinding: binding, protocolVersion: '1.0' }],
      }),
    read: (part) => part.content.value,
    events(ids) {
      const { AgentEvent } = server10;
      const message = (parts) => ({ ...ids, messageId: randomUUID(), role: 'ROLE_AGENT', parts });
      const stateOf = (state) => `TASK_STATE_${state.toUpperCase().replace('-', '_')}`;
      return {
        reply: (parts) => AgentEvent.message(Message.fromJSON({ ...message(parts), taskId: '' })),
        task: (task) =>
          AgentEvent.task(task ?? Task.fromJSON({ ...ids, id: ids.taskId, status: { state: stateOf('submitted') } })),
        status: (state, parts) =>
          AgentEvent.statusUpdate(
            TaskStatusUpdateEvent.fromJSON({
              ...ids,
              status: { state: stateOf(state), message: parts && message(parts) },
            }),
          ),
        artifact: (artifactId, parts, append) =>
          AgentEvent.artifactUpdate(
            TaskArtifactUpdateEvent.fromJSON({ ...ids, artifact: { artifactId, parts }, append }),
          ),
      };
    },
  },
  0.3: {
    server: server03,
    express: express03,
    card: ({ url, binding, capabilities }) => ({
      ...about,
      capabilities,
      url,
      preferredTransport: binding,
      protocolVersion: '0.3.0',
    }),
    read: (part) => part.text ?? part.data,
    events(ids) {
      const old = (part) =>
        part.url
          ? { kind: 'file', file: { uri: part.url, name: part.filename } }
          : { kind: Object.keys(part)[0], ...part };
      const message = (parts) => ({
        ...ids,
        kind: 'message',
        messageId: randomUUID(),
        role: 'agent',
        parts: parts.map(old),
      });
      return {
        reply: (parts) => ({ ...message(parts), taskId: undefined }),
        task: (task) =>
          task ?? { kind: 'task', id: ids.taskId, contextId: ids.contextId, status: { state: 'submitted' } },
        status: (state, parts) => ({
          ...ids,
          kind: 'status-update',
          final: state !== 'working',
          status: { state, message: parts && message(parts) },
        }),
        artifact: (artifactId, parts, append) => ({
          ...ids,
          kind: 'artifact-update',
          artifact: { artifactId, parts: parts.map(old) },
          append,
        }),
      };
    },
  },
};

/** A courier on the A2A project's own server, of either line. The first word of a request picks what it does. */
export async function startA2aPeer({ line, streaming = true, binding = 'JSONRPC' }) {
  const sdk = lines[line];
  const received = [];
  const events = new EventEmitter();
  const contexts = new Map();

  const executor = {
    async execute({ taskId, contextId, task, userMessage }, bus) {
      const said = sdk.read(userMessage.parts[0]);
      const make = sdk.events({ taskId, contextId });
      const status = (state, text, ...more) => bus.publish(make.status(state, text && [{ text }, ...more]));
      received.push({ said, taskId: task?.id, contextId: userMessage.contextId || undefined });
      contexts.set(taskId, contextId);
      if (said === 'hello') {
        bus.publish(make.reply([{ text: 'Hello there' }]));
        return bus.finished();
      }
      bus.publish(make.task(task));
      const word = task ? 'finish' : said.split(' ')[0];
      if (word === 'ship') {
        bus.publish(make.artifact('draft', [{ text: 'Parcel weighed.' }]));
        status('input-required', 'To which city?');
      } else if (word === 'insure') {
        const form = { type: 'object', properties: { value: { type: 'number' } }, required: ['value'] };
        status('input-required', 'What is it worth?', { data: { form } });
      } else if (word === 'account') status('auth-required', 'Sign in first');
      else if (word === 'customs') status('auth-required', 'Sign in at https://courier.example/login.');
      else if (word === 'fragile') status('failed', 'The van broke down');
      else if (word === 'dynamite') status('rejected', 'We do not carry that');
      else {
        if (word === 'track') {
          const arrived = once(events, 'arrive');
          status('working', 'On the van');
          await arrived;
        }
        bus.publish(make.artifact('note', [{ text: 'Ship' }]));
        bus.publish(make.artifact('note', [{ text: 'ped.' }], true));
        bus.publish(
          make.artifact('label', [
            { data: { parcel: 7 } },
            { url: 'https://courier.example/7.pdf', filename: '7.pdf' },
          ]),
        );
        status('completed');
      }
      bus.finished();
    },
    async cancelTask(taskId, bus) {
      bus.publish(sdk.events({ taskId, contextId: contexts.get(taskId) }).status('canceled'));
      bus.finished();
    },
  };

  const app = express();
  const http = await serve(app);
  const card = sdk.card({ url: `${http.url}/a2a`, binding, capabilities: { streaming } });
  const store = new sdk.server.InMemoryTaskStore();
  const states = new Map();
  const save = store.save.bind(store);
  store.save = (task, ...rest) => {
    states.set(
      task.id,
      Task.toJSON({ status: { state: task.status.state } }).status.state.replace('UNRECOGNIZED', task.status.state),
    );
    return save(task, ...rest);
  };
  const requestHandler = new sdk.server.DefaultRequestHandler(card, store, executor);
  const handler = binding === 'JSONRPC' ? sdk.express.jsonRpcHandler : sdk.express.restHandler;
  const peer = { ...http, received, events, states, before: undefined };
  app.use('/.well-known/agent-card.json', sdk.express.agentCardHandler({ agentCardProvider: requestHandler }));
  app.use((request, response, next) => peer.before?.(request, response) || next());
  app.use('/a2a', handler({ requestHandler, userBuilder: sdk.express.UserBuilder.noAuthentication }));
  return peer;
}
