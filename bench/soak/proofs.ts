// What must hold in the morning. Each is judged from outside: by the bill, the files and the process table.
import { existsSync, readFileSync, watch } from 'node:fs'
import path from 'node:path'
import { type Job, summarySchema } from './job.ts'
import { COMMAND_LOG, JOURNAL } from './model.ts'
import type { Exit, Night } from './night.ts'
import { hasProcessTable, processesUnder } from './processes.ts'
import { treeOf } from './tree.ts'

/** A summary rounds its money. */
const ROUNDING_USD = 1e-6

type Cli = (...args: string[]) => Promise<Exit>

async function proveCaps(night: Night, { name, api, limits }: Job, shown: Promise<Exit>): Promise<void> {
  const { usd, steps } = summarySchema.parse((await shown).lines[0])
  night.check('No cap passed', api.usd <= limits.usd, `${name} was billed $${api.usd} of $${limits.usd}`)
  night.check('No cap passed', api.tokens <= limits.tokens, `${name} was billed ${api.tokens} tokens`)
  night.check('No cap passed', steps <= limits.steps, `${name} took ${steps} steps`)
  night.check(
    'No cap passed',
    api.usd <= usd + ROUNDING_USD,
    `${name} metered $${usd} of a bill of $${api.usd}`,
  )
}

async function proveChain(night: Night, { name, heads }: Job, run: string, cli: Cli): Promise<void> {
  const verified = await cli('verify', run)
  night.check('No chain broken', verified.code === 0, `${name}: ${JSON.stringify(verified)}`)
  const log = JSON.stringify((await cli('log', run)).lines)
  for (const head of heads)
    night.check('No chain broken', log.includes(`"hash":"${head}"`), `${name} has lost the event ${head}`)
}

function proveEffects(night: Night, { name, folder, posted, model }: Job): void {
  const written = [JOURNAL, COMMAND_LOG]
    .map((file) => path.join(folder, file))
    .filter(existsSync)
    .flatMap((file) => readFileSync(file, 'utf8').match(/^mark-\d+$/gm) ?? [])
  const seen = new Set<string>()
  for (const mark of [...written, ...posted]) {
    const fault = seen.has(mark) ? 'twice' : model.withheld.has(mark) && 'from a broken reply'
    night.check('No effect doubled', !fault, `${name}: ${mark} took effect ${fault}`)
    seen.add(mark)
  }
}

/** The first undo is killed as soon as it changes the folder, and the second has to finish the job. */
async function proveUndo(night: Night, { name, folder, before, api }: Job, run: string): Promise<void> {
  const first = night.start(api, 'undo', run)
  const watcher = watch(folder, () => first.child.kill('SIGKILL'))
  if ((await first.exit).code === null) night.count('kills of an undo')
  watcher.close()
  const { code, stderr } = await night.start(api, 'undo', run).exit
  const [was, is] = [before.split('\n'), treeOf(folder).split('\n')]
  const differences = [...was, ...is].filter((line) => was.includes(line) !== is.includes(line))
  const failure = `${name}: undo exited with ${code}. ${stderr}${differences.join('; ')}`
  night.check('Undo gave back every folder', code === 0 && differences.length === 0, failure)
}

export async function proveJob(night: Night, job: Job): Promise<void> {
  const { name, run, api } = job
  const cli: Cli = (...args) => night.start(api, ...args).exit
  night.check('No crash, hang or bad request', api.rejected.length === 0, `${name}: ${api.rejected[0]}`)
  if (!run) {
    night.check(
      'Undo gave back every folder',
      treeOf(job.folder) === job.before,
      `${name} changed, unstarted`,
    )
    return
  }
  await proveCaps(night, job, cli('show', run))
  // Brings out the effects of a staged run that did not apply itself.
  if (job.isStaged) await cli('apply', run)
  proveEffects(night, job)
  await proveUndo(night, job, run)
  await proveChain(night, job, run, cli)
}

export function proveNoStrays(night: Night): void {
  if (!hasProcessTable) return
  const strays = processesUnder(night.root)
  night.check('No stray process', strays.length === 0, strays.join('; '))
}
