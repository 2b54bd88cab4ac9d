// npm run bench -- [measure ...] [--profile folder]
import { mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { Argument, Command } from 'commander'
import { z } from 'zod'
import { messageOf } from '../src/shared/text/errors.ts'
import type { Figure, Measure } from './measure.ts'
import { tableOf, verdictOf } from './table.ts'

const EXIT = { failed: 1, missed: 3, interrupted: 130 }
const MEASURES = new URL('measures/', import.meta.url)
const NAMES = readdirSync(MEASURES).map((file) => path.basename(file, '.ts'))
const moduleSchema = z.object({ measure: z.custom<Measure>((value) => typeof value === 'function') })

const program = new Command('npm run bench --')
  .description('Measures the built product. Exits with 3 if a target is missed, and 1 if a measure fails.')
  .addArgument(new Argument('[measures...]', 'all of them unless named').choices(NAMES))
  .option('--profile <folder>', "leave the product's CPU profiles there; profiling slows it")
  .parse()
const { profile } = program.opts<{ profile?: string }>()

// Nothing here may find a real key or endpoint.
for (const name of Object.keys(process.env))
  if (/^(ANTHROPIC|OPENAI|OPENROUTER|OLLAMA)_/.test(name)) delete process.env[name]

const cleanUps: (() => unknown)[] = []
async function cleanUp(): Promise<void> {
  for (let next = cleanUps.pop(); next; next = cleanUps.pop()) await next()
}
for (const signal of ['SIGINT', 'SIGTERM'])
  process.on(signal, () => void cleanUp().finally(() => process.exit(EXIT.interrupted)))

async function take(name: string): Promise<Figure[]> {
  const { measure } = moduleSchema.parse(await import(new URL(`${name}.ts`, MEASURES).href))
  try {
    return await measure({
      scratch() {
        const folder = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'nightdesk-bench-')))
        cleanUps.push(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
        return folder
      },
      defer: (work) => void cleanUps.push(work),
      say: (text) => console.error(`${name}: ${text}`),
      profiles: profile && path.resolve(process.env.INIT_CWD ?? '', profile, name),
    })
  } finally {
    await cleanUp()
  }
}

const figures: Figure[] = []
const failures: string[] = []
for (const name of program.args.length > 0 ? program.args : NAMES) {
  try {
    figures.push(...(await take(name)))
  } catch (error) {
    console.error(error)
    failures.push(`The measure "${name}" failed: ${messageOf(error)}`)
  }
}

const cores = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model.trim()}`
const minutes = (process.uptime() / 60).toFixed(1)
const machine = `${os.type()} ${os.machine()}, ${cores}, Node ${process.versions.node}; ${minutes} minutes in all.`
console.log([tableOf(figures), machine, ...failures].join('\n\n'))
if (failures.length > 0) process.exitCode = EXIT.failed
else if (figures.some((figure) => verdictOf(figure) === 'missed')) process.exitCode = EXIT.missed
