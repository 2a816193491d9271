import type { Db } from 'mongodb';

// What people have done since a backup, which a restore must not undo: signed out, used a link, read a mail, said stop.

/** Any session in the backup may have been ended since, and any link used. */
export async function withdrawAccess(db: Db): Promise<void> {
  await db.collection('admin_sessions').deleteMany({});
  await db.collection('staff_teams').updateMany({}, { $unset: { 'members.$[].link': '' } });
}

/** Mail, and the reminders to write some. A webhook's receiver can tell a repeat by its id, so those stay. */
export async function withdrawMail(db: Db): Promise<void> {
  await db
    .collection('webhook_deliveries')
    .updateMany(
      { channel: { $exists: true }, status: 'pending' },
      { $set: { status: 'failed', error: 'A restore withdrew it.', payload: '' }, $unset: { dueAt: '' } },
    );
}

/** Nobody but its sender could repeat a request for no more mail. */
export async function keepingStops(db: Db, replace: () => Promise<void>): Promise<void> {
  const stops = db.collection('mail_stops');
  const before = await stops.find().toArray();
  await replace();
  for (const stop of before) await stops.replaceOne({ _id: stop._id }, stop, { upsert: true });
}
