import { join } from 'node:path'
import { Database } from './database.ts'
import { LastWords } from './last-words.ts'
import { Leases } from './leases.ts'
import { EventLog } from './log.ts'
import { Mailbox } from './mailbox.ts'
import { RunIndex } from './run-index.ts'
import { SpendLedger } from './spend.ts'

/** Everything under Nightdesk's home that the desktop app, the server and the command line share. */
export function openStore(home: string, lockWaitMs?: number) {
  const db = new Database(join(home, 'nightdesk.db'), lockWaitMs)
  const runs = new RunIndex(db)
  return {
    home,
    db,
    runs,
    log: new EventLog(db, runs),
    leases: new Leases(db, home),
    mailbox: new Mailbox(db, runs),
    spend: new SpendLedger(db),
    lastWords: new LastWords(home),
  }
}

export type Store = ReturnType<typeof openStore>
