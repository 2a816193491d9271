export type { Principal } from '../../shared/admin/access.js';
export type {
  AccountApi,
  InvitationDetails,
  SessionApi,
  SignInMethods,
  StaffAccount,
  StaffSession,
} from '../../shared/admin/staff.js';
export type * from '../../shared/admin/types.js';
export { FoyerError } from '../../shared/errors.js';
export { type Admin, createAdmin } from './create-admin.js';
export type { AdminOptions } from './request.js';
