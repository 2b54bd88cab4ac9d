// An install can take minutes, so what set-up prints is shown as it comes.
import type { HeldRun } from '../api/client.ts'
import { say } from './output.ts'

const POLL_MS = 200
/** Under the text of a progress line. */
const MARGIN = ' '.repeat(18)

export function showSetupOutput(run: HeldRun): void {
  let shown = ''
  let poll: NodeJS.Timeout | undefined
  function show(output: string): void {
    if (output === '' || output === shown) return
    // A draft holds only the end of a long output. The log has the rest.
    const isContinued = output.startsWith(shown)
    const lines = output
      .slice(isContinued ? shown.length : 0)
      .trimEnd()
      .split('\n')
    for (const line of isContinued ? lines : lines.slice(-1)) if (line) say(MARGIN + line)
    shown = output
  }
  const showDraft = (): void => {
    const output = run.drafts()[0]?.output ?? ''
    show(output.slice(0, output.lastIndexOf('\n') + 1))
  }
  run.onEvent((event) => {
    if (event.type === 'setup.ran' || event.type === 'run.ended') clearInterval(poll)
    // That of a failure is in the ending.
    if (event.type === 'setup.ran' && event.ok) show(event.output)
    if (event.type !== 'setup.started') return
    shown = ''
    poll = setInterval(showDraft, POLL_MS).unref()
  })
}
