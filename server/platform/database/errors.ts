import {
  MongoBulkWriteError,
  MongoError,
  MongoNetworkError,
  MongoServerError,
  MongoServerSelectionError,
} from 'mongodb';

const DUPLICATE_KEY = 11000;
/** ShutdownInProgress, LinearizableReadConcernError, PrimarySteppedDown, NotWritablePrimary, the two InterruptedBy…, and the two NotPrimary… */
const CHANGING_PRIMARY = [91, 187, 189, 10107, 11600, 11602, 13435, 13436];

export function isDuplicateKey(error: unknown): boolean {
  return error instanceof MongoServerError && error.code === DUPLICATE_KEY;
}

/** The writes that an unordered bulk write refused, by their places. The rest are stored, or else this throws. */
export async function refusalsOf(writing: Promise<unknown>): Promise<Map<number, MongoServerError>> {
  try {
    await writing;
    return new Map();
  } catch (error) {
    const refused =
      error instanceof MongoBulkWriteError && !error.result.getWriteConcernError() ? [error.writeErrors].flat() : [];
    if (refused.length === 0) throw error;
    return new Map(refused.map(({ index, code, errmsg }) => [index, new MongoServerError({ code, errmsg })]));
  }
}

/** The operation failed because MongoDB is down, out of reach or between primaries. Later it may work. */
export function isDatabaseUnavailable(error: unknown): boolean {
  // A bulk write wraps whatever stopped it.
  if (error instanceof MongoBulkWriteError && error.errorResponse instanceof Error)
    return isDatabaseUnavailable(error.errorResponse);
  // The driver passes this one on bare, when MongoDB has just closed the connection.
  if (error instanceof Error && 'code' in error && error.code === 'EPIPE') return true;
  if (error instanceof MongoNetworkError || error instanceof MongoServerSelectionError) return true;
  if (error instanceof MongoServerError) return CHANGING_PRIMARY.includes(Number(error.code));
  return error instanceof MongoError && /PoolCleared|WaitQueueTimeout/.test(error.name);
}
