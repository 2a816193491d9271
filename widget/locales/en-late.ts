/** The strings of the pieces that are fetched later: files, the menu's pages and a hand-off's notice. */
const late = {
  attach: 'Attach a file',
  drop: 'Drop to attach',
  remove: 'Remove {name}',
  fileTooLarge: '{name} is larger than {max}.',
  fileUnreadable: '{name} could not be read. Try an image, a PDF or a text file.',
  fileFailed: '{name} could not be uploaded.',
  tooManyFiles: 'You can attach up to {max} files.',

  noConversations: 'No conversations yet',
  noConversationsHint: 'Your chats will be kept here.',
  showMore: 'Show more',
  deleteNamed: 'Delete {name}',
  deleteQuestion: 'Delete this conversation?',
  cancel: 'Cancel',

  noAgents: 'No apps yet',
  noAgentsHint: 'Apps that you add or connect in the chat appear here.',
  connectedTo: 'Connected to {provider}',
  disconnect: 'Disconnect',
  uninstall: 'Remove',

  cancelHandoff: 'Go back to the assistant',
  backAt: 'Back: {time}',
  note: 'Your message for the team',
  email: 'Email address',
};

export default late;
