// The public types of messages and errors. Every entry that hands out a message exports them all.

export type {
  ApprovalCardContent,
  CardChange,
  CardContent,
  CardPart,
  CardStatus,
  ConfirmCardContent,
  ConnectCardContent,
  FormCardContent,
  FormField,
  InstallCardContent,
  Risk,
} from './cards.js';
export type { ErrorCode, Problem } from './errors.js';
export type { Json, JsonObject } from './json.js';
export type {
  Action,
  ActionsPart,
  ActivityPart,
  ErrorPart,
  Feedback,
  FilePart,
  Message,
  MessageStatus,
  Part,
  ResultPart,
  Source,
  SourcesPart,
  TextPart,
  TurnErrorCode,
} from './messages.js';
export type { PageCardContent } from './page-tools.js';
export type { Cell, LabelledCell, ResultItem, ResultView } from './results.js';
