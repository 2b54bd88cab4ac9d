// How long the plainest command takes from start to exit, beside Node alone and the first release.
import { execFileSync } from 'node:child_process'
import { packagePath } from '../../src/main/package-paths.ts'
import { type Figure, type Measure, median } from '../measure.ts'
import { buildRelease } from '../support/release.ts'

const FIRST_RELEASE = '5cfa784'
const ROUNDS = 15

export const measure: Measure = async (bench) => {
  function timer(args: string[], expected: string) {
    const env = { PATH: process.env.PATH, HOME: bench.scratch(), NIGHTDESK_HOME: bench.scratch() }
    const times: number[] = []
    return {
      take() {
        const began = performance.now()
        const printed = execFileSync(process.execPath, args, { env, encoding: 'utf8' })
        times.push(performance.now() - began)
        if (!printed.startsWith(expected)) throw new Error(`${args.join(' ')} printed: ${printed}`)
      },
      // The first start makes the store.
      ms: () => median(times.slice(1)),
    }
  }
  const runsOf = (launcher: string) => timer([launcher, 'runs'], 'No runs yet.')
  const released = buildRelease(bench, FIRST_RELEASE)
  const node = timer(['-e', '0'], '')
  const ours = runsOf(packagePath('bin/nightdesk.js'))
  const first = released === undefined ? undefined : runsOf(released)
  for (let round = 0; round <= ROUNDS; round++) for (const each of [node, ours, first]) each?.take()

  const figure = { name: '`nightdesk runs` on an empty store', unit: 'ms', value: ours.ms() } as const
  const baseline: Figure['baseline'] = first
    ? { name: 'release 0.1.0', value: first.ms() }
    : { name: 'release 0.1.0', missing: 'not in the git history' }
  return [
    { ...figure, baseline, target: { ratio: 1 } },
    {
      ...figure,
      baseline: { name: '`node -e 0`', value: node.ms() },
      target: first ? { ratio: Number((first.ms() / node.ms()).toFixed(2)) } : {},
    },
  ]
}
