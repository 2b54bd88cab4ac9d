// What the example's 214 dockets cost with `fields`, as the guide has it, and in one conversation with `move_file`.
import { execFileSync } from 'node:child_process'
import { cpSync, readdirSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { z } from 'zod'
import { packagePath } from '../../src/main/package-paths.ts'
import type { Bench, Figure, Measure } from '../measure.ts'
import type { Call, StandIn } from '../soak/stand-in.ts'
import { type Clerk, oneByOne, runClerk } from '../support/clerk.ts'

const docketSchema = z.object({
  file: z.string(),
  supplier: z.string(),
  date: z.string(),
  weight: z.number().optional(),
  why: z.string().optional(),
})
type Docket = z.output<typeof docketSchema>

const { dockets } = z
  .object({ dockets: z.array(docketSchema) })
  .parse(await import(pathToFileURL(packagePath('resources/examples/dockets.mjs')).href))

const nameOf = ({ supplier, date, weight }: Docket): string => `${supplier}_${date}_${weight}kg.jpg`
const settle = (docket: Docket, call: Call): Call[] => [
  docket.weight ? call : ['report_unknown', { item: docket.file, why: docket.why }],
]

const recording: Clerk = oneByOne((item) =>
  dockets
    .filter(({ file }) => file === item)
    .flatMap((docket) => {
      const { supplier, date, weight } = docket
      return settle(docket, ['record_item', { item, values: { supplier, date, weight } }])
    }),
)

/** As thrifty as a model can be while it looks at one scan at a time: one reply renames a scan and reads the next. */
function renaming(): Clerk {
  const replies: Call[][] = [[['list_files', {}]], []]
  for (const docket of dockets) {
    replies.at(-1)?.push(['read_file', { path: docket.file }])
    replies.push(settle(docket, ['move_file', { from: docket.file, to: nameOf(docket) }]))
  }
  return () => ({ calls: replies.shift(), text: replies.length > 0 ? undefined : 'Done.' })
}

async function billFor(bench: Bench, scans: string, task: { prompt: string; items: object }, clerk: Clerk) {
  const folder = bench.scratch()
  cpSync(scans, folder, { recursive: true })
  const { api } = await runClerk(bench, { ...task, folder, items: { ...task.items, files: '*.jpg' } }, clerk)
  const names = readdirSync(folder)
  const lost = dockets.find((docket) => !names.includes(docket.weight ? nameOf(docket) : docket.file))
  if (lost) throw new Error(`${lost.file} does not have the name that it should.`)
  return api
}

export const measure: Measure = async (bench) => {
  const scans = bench.scratch()
  execFileSync(process.execPath, [packagePath('resources/examples/docket-files.mjs'), scans])
  const fields = await billFor(
    bench,
    scans,
    {
      prompt: 'Read the supplier, date and net weight from {item}. Dates are day first.',
      items: {
        fields: { supplier: 'text', date: 'date', weight: 'number' },
        rename: '{supplier}_{date}_{weight}kg',
        table: 'deliveries.csv',
        separately: true,
      },
    },
    recording,
  )
  const oneLoop = await billFor(
    bench,
    scans,
    {
      prompt:
        'Rename each docket to supplier_date_weight, as in Moran Bros_2026-03-01_12.4kg.jpg. Dates are day first.',
      items: { renamed_to: '_.+_.+kg\\.jpg$' },
    },
    renaming(),
  )
  const figure = (
    what: string,
    unit: Figure['unit'],
    of: (bill: StandIn) => number,
    ratio?: number,
  ): Figure => ({
    name: `214 scans with \`fields\`: ${what}`,
    unit,
    value: of(fields),
    baseline: { name: '`move_file` in one loop', value: of(oneLoop) },
    target: { ratio },
  })
  return [
    figure('tokens', 'count', ({ tokens }) => tokens, 0.2),
    figure('those not read from the cache', 'count', ({ tokens, cachedTokens }) => tokens - cachedTokens),
    figure('their price', 'USD', ({ usd }) => usd),
  ]
}
