import { ApprovalDesk } from './approvals/approval-desk.js';
import { ApprovalsPage } from './approvals/approvals-page.js';
import { ConversationPage } from './conversations/conversation-page.js';
import { ConversationsPage } from './conversations/conversations-page.js';
import { FollowUps } from './conversations/follow-ups.js';
import { TurnTimeline } from './conversations/timeline.js';
import { Composer } from './inbox/composer.js';
import { InboxPage } from './inbox/inbox-page.js';
import { LiveChat } from './inbox/live-chat.js';
import { OfficeHoursPage } from './inbox/office-hours.js';
import { SavedRepliesPage } from './inbox/saved-replies.js';
import { Chart } from './overview/chart.js';
import { OverviewPage } from './overview/overview-page.js';
import { ContractPage } from './review/contract-page.js';
import { ReviewPage } from './review/review-page.js';
import { ToolList } from './review/tool-list.js';
import { AppearanceTab } from './setup/appearance.js';
import { ConfigTab } from './setup/config.js';
import { InstallTab } from './setup/install.js';
import { KnowledgeTab } from './setup/knowledge.js';
import { VersionsTab } from './setup/versions.js';
import { App } from './shell/app.js';
import { Shell } from './shell/shell.js';
import { SignIn } from './shell/sign-in.js';
import { Switcher } from './shell/switcher.js';
import { applyTheme } from './shell/theme.js';
import { TrialChat } from './tests/trial-chat.js';

const elements = {
  appearance: AppearanceTab,
  approval: ApprovalDesk,
  approvals: ApprovalsPage,
  chart: Chart,
  config: ConfigTab,
  contract: ContractPage,
  conversation: ConversationPage,
  conversations: ConversationsPage,
  'follow-ups': FollowUps,
  inbox: InboxPage,
  install: InstallTab,
  knowledge: KnowledgeTab,
  'live-chat': LiveChat,
  composer: Composer,
  'office-hours': OfficeHoursPage,
  'saved-replies': SavedRepliesPage,
  overview: OverviewPage,
  review: ReviewPage,
  shell: Shell,
  'sign-in': SignIn,
  switcher: Switcher,
  timeline: TurnTimeline,
  tools: ToolList,
  'trial-chat': TrialChat,
  versions: VersionsTab,
  app: App,
};

applyTheme();
for (const [name, element] of Object.entries(elements)) customElements.define(`console-${name}`, element);
