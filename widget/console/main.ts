import { ApprovalDesk } from './approvals/approval-desk.js';
import { ApprovalsPage } from './approvals/approvals-page.js';
import { ConversationPage } from './conversations/conversation-page.js';
import { ConversationsPage } from './conversations/conversations-page.js';
import { FollowUps } from './conversations/follow-ups.js';
import { TurnTimeline } from './conversations/timeline.js';
import { CustomerPage } from './customers/customer-page.js';
import { CustomersPage } from './customers/customers-page.js';
import { GapPage } from './gaps/gap-page.js';
import { GapsPage } from './gaps/gaps-page.js';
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
import { AccountPage } from './settings/account-page.js';
import { AuditTab } from './settings/audit.js';
import { Deliveries } from './settings/deliveries.js';
import { IdentityTab } from './settings/identity.js';
import { KeysTab } from './settings/keys.js';
import { NoticeChoices } from './settings/notice-choices.js';
import { SettingsPage } from './settings/settings-page.js';
import { TeamTab } from './settings/team.js';
import { WebhooksTab } from './settings/webhooks.js';
import { SETUP_ELEMENTS } from './setup/setup-page.js';
import { App } from './shell/app.js';
import { AcceptInvitation } from './shell/entry/accept.js';
import { ResetPassword } from './shell/entry/reset.js';
import { SignIn } from './shell/entry/sign-in.js';
import { Shell } from './shell/shell.js';
import { Switcher } from './shell/switcher.js';
import { applyTheme } from './shell/theme.js';
import { DraftTests } from './tests/draft-tests.js';
import { TestPage } from './tests/test-page.js';
import { TestsPage } from './tests/tests-page.js';
import { TrialChat } from './tests/trial-chat.js';

const elements = {
  accept: AcceptInvitation,
  account: AccountPage,
  ...SETUP_ELEMENTS,
  'notice-choices': NoticeChoices,
  approval: ApprovalDesk,
  approvals: ApprovalsPage,
  audit: AuditTab,
  chart: Chart,
  contract: ContractPage,
  conversation: ConversationPage,
  conversations: ConversationsPage,
  customer: CustomerPage,
  customers: CustomersPage,
  deliveries: Deliveries,
  'follow-ups': FollowUps,
  gap: GapPage,
  gaps: GapsPage,
  identity: IdentityTab,
  inbox: InboxPage,
  keys: KeysTab,
  'live-chat': LiveChat,
  composer: Composer,
  'office-hours': OfficeHoursPage,
  'saved-replies': SavedRepliesPage,
  overview: OverviewPage,
  reset: ResetPassword,
  review: ReviewPage,
  settings: SettingsPage,
  shell: Shell,
  'sign-in': SignIn,
  switcher: Switcher,
  team: TeamTab,
  timeline: TurnTimeline,
  tools: ToolList,
  'draft-tests': DraftTests,
  test: TestPage,
  tests: TestsPage,
  'trial-chat': TrialChat,
  webhooks: WebhooksTab,
  app: App,
};

applyTheme();
for (const [name, element] of Object.entries(elements)) customElements.define(`console-${name}`, element);
