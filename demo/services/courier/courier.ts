import { join } from 'node:path';
import { AgentCard, Task } from '@a2a-js/sdk';
import { DefaultRequestHandler, type TaskStore } from '@a2a-js/sdk/server';
import { agentCardHandler, jsonRpcHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import express from 'express';
import { Store } from '../../store.js';
import type { Service, ServiceOptions } from '../service.js';
import { type Courier, Dispatcher } from './dispatcher.js';

/** A courier that knows nothing of Foyer: an A2A 1.0 agent whose tasks report progress and ask questions. */
export function courierService({ url, folder }: ServiceOptions): Service {
  const store = new Store<Courier>(join(folder, 'pickups.json'), () => ({ pickups: [], entries: [] }));
  const card = AgentCard.fromJSON({
    name: 'Pelican Post',
    description: 'Books a courier to pick up a parcel from your door.',
    version: '1.0.0',
    provider: { organization: 'Pelican Post', url },
    supportedInterfaces: [{ url: `${url}/a2a`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
    capabilities: { streaming: true },
    defaultInputModes: ['text/plain'],
    defaultOutputModes: ['application/json'],
    skills: [
      {
        id: 'book_pickup',
        name: 'Book a pickup',
        description: 'Book a courier to collect a parcel on a weekday.',
        tags: ['courier', 'pickup'],
        examples: ['Book a courier pickup', 'Collect my parcel on Tuesday'],
      },
    ],
  });
  const requestHandler = new DefaultRequestHandler(card, taskStore(join(folder, 'tasks.json')), new Dispatcher(store));

  const app = express();
  app.use('/.well-known/agent-card.json', agentCardHandler({ agentCardProvider: requestHandler }));
  app.use('/a2a', jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
  return { listener: app, ledger: store };
}

/** On disk, so that a question can be answered after a restart. Callers are anonymous, so none may list the tasks. */
function taskStore(file: string): TaskStore {
  const store = new Store<Record<string, object>>(file, () => ({}));
  return {
    save: async (task) => store.change((tasks) => void Object.assign(tasks, { [task.id]: Task.toJSON(task) })),
    load: async (id) => (Object.hasOwn(store.data, id) ? Task.fromJSON({ ...store.data[id] }) : undefined),
    list: async () => ({ tasks: [], nextPageToken: '', pageSize: 0, totalSize: 0 }),
  };
}
