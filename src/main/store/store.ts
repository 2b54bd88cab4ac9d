import { join } from 'node:path'
import { Blobs } from './blobs.ts'
import { Buttons } from './buttons.ts'
import { Database } from './database.ts'
import { DrillRecords } from './drills.ts'
import { EvalRecords } from './evals.ts'
import { UnsavedEndings } from './unsaved-endings.ts'
import { HandledItems } from './handled-items.ts'
import { Heartbeats } from './heartbeats.ts'
import { Leases } from './leases.ts'
import { EventLog } from './log.ts'
import { Mailbox } from './mailbox.ts'
import { MIGRATIONS } from './migrations.ts'
import { Notes } from './notes.ts'
import { Outbox } from './outbox.ts'
import { RunIndex } from './run-index.ts'
import { SavedTasks } from './saved-tasks.ts'
import { SearchIndex } from './search-index.ts'
import { SpendLedger } from './spend.ts'
import { Diagnostics } from './diagnostics.ts'

/** Everything under Nightdesk's home that the desktop app, the server and the command line share. */
export function openStore(home: string, lockWaitMs?: number) {
  const db = new Database(join(home, 'nightdesk.db'), MIGRATIONS, lockWaitMs)
  const blobs = new Blobs(home)
  const runs = new RunIndex(db)
  return {
    home,
    db,
    runs,
    log: new EventLog(db, runs),
    search: new SearchIndex(db),
    leases: new Leases(db, home),
    mailbox: new Mailbox(db, runs),
    pages: new Outbox(db, runs),
    buttons: new Buttons(db),
    heartbeats: new Heartbeats(db),
    spend: new SpendLedger(db),
    notes: new Notes(db),
    tasks: new SavedTasks(db),
    handled: new HandledItems(db),
    evals: new EvalRecords(db),
    drills: new DrillRecords(db),
    unsavedEndings: new UnsavedEndings(home),
    diagnostics: new Diagnostics(home),
    blobs,
    close(): void {
      blobs.close()
      db.close()
    },
  }
}

export type Store = ReturnType<typeof openStore>
