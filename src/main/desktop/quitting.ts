import { app, dialog } from 'electron'
import { plural } from '../../shared/text/format.ts'
import type { Console } from '../api/console.ts'
import { STOP_SIGNALS } from '../api/stop-signals.ts'

const [KEEP, QUIT] = [0, 1]

async function mayQuit(source: Console): Promise<boolean> {
  const live = source.liveRuns()
  if (live.length === 0) return true
  const trials = live.filter((run) => run.endsWithConsole)
  const lasting = live.filter((run) => !run.endsWithConsole)
  const names = (runs: typeof live): string => [...new Set(runs.map((run) => run.name))].join(', ')
  const detail = [
    lasting.length > 0 &&
      `Going on without Nightdesk open: ${names(lasting)}. Nothing will keep the machine awake, or notify you on this screen.`,
    trials.length > 0 && `Quitting stops the eval or drill of ${names(trials)}.`,
  ]
  const { response } = await dialog.showMessageBox({
    type: 'warning',
    title: 'Nightdesk',
    message: `Quit with ${plural(live.length, 'live run')}?`,
    detail: detail.filter(Boolean).join('\n'),
    buttons: ['Stay open', 'Quit'],
    defaultId: KEEP,
    cancelId: KEEP,
  })
  return response === QUIT
}

/** Every way out ends this process's trials as stopped, so that none is left reading as interrupted. */
export function quitInOrder(source: Console): void {
  let phase: 'open' | 'asking' | 'closing' | 'closed' = 'open'

  async function closeAndQuit() {
    if (phase === 'closing' || phase === 'closed') return
    phase = 'closing'
    await source.close().catch((error: unknown) => console.error(error))
    phase = 'closed'
    // A quit from inside the one that was just prevented would be ignored.
    setImmediate(() => app.quit())
  }

  async function askAndQuit() {
    phase = 'asking'
    if (await mayQuit(source)) await closeAndQuit()
    else if (phase === 'asking') phase = 'open'
  }

  app.on('before-quit', (event) => {
    if (phase === 'closed') return
    event.preventDefault()
    if (phase === 'open') void askAndQuit()
  })
  app.on('window-all-closed', () => {
    if (phase === 'open' && process.platform !== 'darwin' && source.liveRuns().length === 0) app.quit()
  })
  // Nobody is there to answer a dialog when the system sends these.
  for (const signal of STOP_SIGNALS) process.on(signal, () => void closeAndQuit())
}
