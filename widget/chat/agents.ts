import { html, nothing, type TemplateResult } from 'lit';
import type { UserAgent } from '../../shared/session.js';
import type { Chat } from '../client/chat.js';
import { icon } from './icons.js';
import { LatePiece } from './late-piece.js';
import { blank, skeleton } from './parts.js';
import { pageStyles } from './styles/pages.js';

/** The agents that the customer has installed or connected, with a way out of each. */
export class Agents extends LatePiece {
  protected readonly ownStyles = pageStyles;
  static override properties = { agents: { state: true }, failed: { state: true } };
  private agents: UserAgent[] | undefined;
  private failed = false;

  protected override firstUpdated(): void {
    void this.#load();
  }

  async #load(): Promise<void> {
    try {
      this.agents = await (await this.view.chat()).agents();
      this.failed = false;
    } catch {
      this.failed = true;
    }
  }

  #button(label: string, act: (chat: Chat) => Promise<void>): TemplateResult {
    const press = async (): Promise<void> => {
      if (await this.view.attempt(act)) await this.#load();
      await this.focusOn('.page');
    };
    return html`<button class="button small" @click=${press}>${label}</button>`;
  }

  #agent({ agentId, name, description, installed, connection }: UserAgent): TemplateResult {
    const { t, reword } = this.view;
    return html`<li class="card box">
      <div class="heading"><span class="tile">${icon('apps')}</span>
        <div><h3><bdi>${reword(name)}</bdi></h3>
          ${connection ? html`<small class="good">${t('connectedTo', { provider: connection.provider })}</small>` : nothing}
        </div>
      </div>
      <p class="description" dir="auto">${reword(description)}</p>
      <div class="chips">
        ${connection ? this.#button(t('disconnect'), (chat) => chat.disconnectAgent(agentId)) : nothing}
        ${installed ? this.#button(t('uninstall'), (chat) => chat.uninstallAgent(agentId)) : nothing}
      </div>
    </li>`;
  }

  #list(): TemplateResult {
    const { t } = this.view;
    const retry = html`<button class="button small" @click=${() => this.#load()}>${t('retry')}</button>`;
    if (this.failed) return blank('alert', t('error.internal'), retry);
    if (!this.agents) return skeleton(this.view);
    if (this.agents.length === 0) return blank('apps', t('noAgents'), html`<p>${t('noAgentsHint')}</p>`);
    return html`<ul class="agents">${this.agents.map((agent) => this.#agent(agent))}</ul>`;
  }

  protected override render(): TemplateResult {
    return html`<div class="page" tabindex="-1">${this.#list()}</div>`;
  }
}
