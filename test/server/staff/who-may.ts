const names = (text: string) => text.trim().split(/\s+/);

const OWNERS = ['owner', 'key', 'admin'];
const PEOPLE = ['viewer', 'support', 'builder', 'owner', 'otherOwner'];
const SIGNED_IN = [...PEOPLE, 'key', 'otherKey', 'admin'];

/** Who may call each operation, written out apart from the server's table. A new operation must be added here. */
export const ALLOWED = [
  // Ways in.
  {
    who: [...SIGNED_IN, 'nobody'],
    operations: names(`
      session.signIn session.signOut session.methods session.invitation session.forgot session.startSso
      session.accept session.reset session.finishSso
    `),
  },
  // About the caller.
  {
    who: SIGNED_IN,
    operations: names(`
      session.get session.ticket
    `),
  },
  // A person's own account.
  {
    who: PEOPLE,
    operations: names(`
      account.get account.update account.changePassword account.sessions account.endSession
    `),
  },
  // Reading, but never a secret.
  {
    who: ['viewer', 'support', 'builder', ...OWNERS],
    operations: names(`
      tenants.get tenants.versions tenants.status tenant.stats tenant.outcomes tenant.gaps.list tenant.gaps.get
      tenant.staff.list tenant.grants.get tenant.contracts.list tenant.contracts.get tenant.contracts.diff
      tenant.knowledge.namespaces tenant.knowledge.list tenant.knowledge.search tenant.knowledge.sources.list
      tenant.knowledge.get tenant.setup.sightings
      tenant.conversations.list tenant.conversations.get tenant.conversations.attachment
      tenant.conversations.timeline tenant.conversations.unknownOutcomes tenant.inbox.list tenant.inbox.hours
      tenant.inbox.notes tenant.savedReplies.list tenant.approvals.list tenant.approvals.get
      tenant.tests.list tenant.tests.get tenant.users.list tenant.users.get
    `),
  },
  // The day's work.
  {
    who: ['support', ...OWNERS],
    operations: names(`
      tenant.csv.conversations tenant.csv.users tenant.csv.unknownOutcomes tenant.csv.approvals
      tenant.users.export tenant.users.erase tenant.conversations.delete tenant.conversations.post
      tenant.conversations.takeOver tenant.conversations.handBack tenant.conversations.followUp
      tenant.inbox.assign tenant.inbox.typing tenant.inbox.attach tenant.inbox.addNote tenant.inbox.deleteNote
      tenant.notices.get tenant.notices.set tenant.savedReplies.put tenant.savedReplies.delete tenant.approvals.decide
    `),
  },
  // What the assistant is and knows.
  {
    who: ['builder', ...OWNERS],
    operations: names(`
      tenants.putWithText tenants.text tenant.knowledge.upload tenant.setup.findSite tenant.setup.checkTag
      tenant.setup.checkModel tenant.setup.choices tenant.setup.previewToken
      tenants.put tenants.patch tenants.check tenants.rollback tenant.gaps.answer tenant.gaps.dismiss
      tenant.gaps.restore tenant.contracts.submit tenant.contracts.approve tenant.contracts.reject
      tenant.contracts.revoke tenant.contracts.rollback tenant.contracts.refresh tenant.knowledge.put
      tenant.knowledge.delete tenant.knowledge.sources.put tenant.knowledge.sources.sync
      tenant.knowledge.sources.delete tenant.trials.start tenant.trials.get tenant.trials.say tenant.trials.answer
      tenant.trials.decide tenant.trials.end tenant.tests.put tenant.tests.delete tenant.tests.check
      tenant.tests.fromConversation tenant.tests.run tenant.csv.gaps
    `),
  },
  // People and secrets.
  {
    who: OWNERS,
    operations: names(`
      tenant.signUser tenant.identity.secret tenant.identity.rotate tenant.audit.list tenant.csv.audit tenant.staff.invite
      tenant.staff.update tenant.staff.remove tenant.staff.reset tenant.webhooks.list tenant.webhooks.create
      tenant.webhooks.update tenant.webhooks.delete tenant.webhooks.deliveries tenant.webhooks.redeliver
    `),
  },
  // A key makes no keys.
  {
    who: ['owner', 'admin'],
    operations: names(`
      tenant.keys.list tenant.keys.create tenant.keys.revoke
    `),
  },
  // The server's own.
  {
    who: ['admin'],
    operations: names(`
      tenants.list tenants.delete knowledge.namespaces knowledge.list knowledge.put knowledge.delete
      knowledge.get knowledge.search tenant.grants.set
    `),
  },
];
