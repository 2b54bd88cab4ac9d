// A host in a process of its own: `host.ts FOLDER PLATFORM COMMAND`. It prints the command's output.
import { runShell } from '../../src/main/sandbox/run-shell.ts'
import { openSandbox } from '../../src/main/sandbox/sandbox.ts'
import { OPEN_REACH } from '../../src/main/guards/reach.ts'
import { fakeClock } from '../support/clock.ts'

const [root, platform, command] = process.argv.slice(2)
// The modules are loaded by now, so it does not matter whether `nobody` can read them.
if (process.env.AS_NOBODY && process.getuid() === 0) {
  process.setgroups([])
  process.setgid(65534)
  process.setuid(65534)
}
const sandbox = await openSandbox(
  { root, reach: OPEN_REACH },
  { home: `${root}-home`, platform, caps: { processes: 40 } },
)
const onOutput = (text) => process.stdout.write(text)
await runShell(sandbox, command, {
  signal: new AbortController().signal,
  clock: fakeClock(),
  timeoutMs: 1,
  onOutput,
})
await sandbox.close()
