import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { createFoyer, type Foyer } from 'foyer-chat';
import { TENANT, tenantConfig } from './assistant/config.js';
import { orderTools } from './assistant/order-tools.js';
import { addPartners } from './assistant/partners.js';
import { productTools } from './assistant/product-tools.js';
import { answerStarting, closeServers, openPorts, type Ports, portOf, type Servers } from './ports.js';
import { calendarService } from './services/calendar/calendar.js';
import { courierService } from './services/courier/courier.js';
import { rewardsService } from './services/rewards.js';
import type { ServiceOptions } from './services/service.js';
import { ARTICLES, markdownOf } from './shop/help.js';
import { openShop } from './shop/orders.js';
import { shopSite } from './shop/site.js';
import { Store } from './store.js';

export interface DemoOptions {
  dataDir: string;
  /** The first of five ports. 0 takes any free ones, and keeps them from one run to the next. Default: 4400. */
  port?: number;
  say(line: string): void;
}

export interface Demo {
  shopUrl: string;
  foyerUrl: string;
  /** Signs one browser in to the console, once. */
  consoleLink: string;
  model: string;
  offlineModel: boolean;
  close(): Promise<void>;
}

/** Starts Foyer, the three partner services and the shop. Everything here is safe to do again on the same data. */
export async function startDemo({ dataDir, port, say }: DemoOptions): Promise<Demo> {
  const lastPorts = new Store<Ports>(join(dataDir, 'ports.json'), () => ({}));
  const servers = await openPorts(port, lastPorts.data, say);
  const shopUrl = `http://localhost:${portOf(servers.shop)}`;
  const foyerUrl = `http://localhost:${portOf(servers.foyer)}`;
  const open = [servers.shop, servers.foyer].map(answerStarting);

  let foyer: Foyer | undefined;
  const close = async (): Promise<void> => {
    await foyer?.close();
    await closeServers(Object.values(servers));
  };

  try {
    const shop = openShop(join(dataDir, 'shop', 'orders.json'));
    foyer = await createFoyer({
      dataDir: join(dataDir, 'foyer'),
      adminKey: process.env.FOYER_ADMIN_KEY || randomBytes(32).toString('hex'),
      publicUrl: foyerUrl,
      tools: [...orderTools(shop), ...productTools(shopUrl)],
      allowHosts: ['127.0.0.1'],
      logLevel: 'warn',
      onProgress: say,
    });
    lastPorts.change((ports) =>
      Object.assign(ports, Object.fromEntries(Object.entries(servers).map(([name, server]) => [name, portOf(server)]))),
    );

    // The partners come before the config, so that its rules are checked against their tools too.
    if (!(await foyer.tenants.list()).some(({ id }) => id === TENANT)) await foyer.tenants.put(TENANT, {});
    const tern = foyer.tenant(TENANT);

    say('Adding three partner services: OpenAPI, MCP and A2A');
    const partner = (name: keyof Servers): ServiceOptions => ({
      url: `http://127.0.0.1:${portOf(servers[name])}`,
      folder: join(dataDir, name),
      foyerUrl,
      tenant: TENANT,
    });
    const rewards = rewardsService(partner('rewards'));
    const calendar = calendarService(partner('calendar'));
    const courier = courierService(partner('courier'));
    servers.rewards.on('request', rewards.listener);
    servers.calendar.on('request', calendar.listener);
    servers.courier.on('request', courier.listener);
    await addPartners(tern.contracts, {
      rewardsUrl: partner('rewards').url,
      calendarUrl: partner('calendar').url,
      calendarToken: calendar.developerToken,
      courierUrl: partner('courier').url,
    });

    say('Setting up the assistant and its help centre');
    await foyer.tenants.put(TENANT, tenantConfig(shopUrl));
    for (const article of ARTICLES) {
      const { id, title } = article;
      await tern.knowledge.put('help', { id, title, text: markdownOf(article), url: `${shopUrl}/help/${id}` });
    }

    const status = await foyer.tenants.status(TENANT);
    const site = await shopSite({
      ...status,
      url: shopUrl,
      foyerUrl,
      tenant: TENANT,
      shop,
      partners: [rewards.ledger, calendar.ledger, courier.ledger],
      signUser: (customer) => tern.signUser(customer),
      consoleLink: foyer.consoleLink,
    });
    for (const stopAnswering of open) stopAnswering();
    foyer.attach(servers.foyer);
    servers.shop.on('request', site);
    return { ...status, shopUrl, foyerUrl, consoleLink: await foyer.consoleLink(), close };
  } catch (error) {
    await close();
    throw error;
  }
}
