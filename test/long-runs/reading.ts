import { resumeRun } from '../../src/main/runs/resume.ts'
import { read } from '../stopping/steps.ts'
import { say, times } from '../support/scene.ts'

export const chapter = (n, lines = 60) =>
  times(lines, (line) => `Chapter ${n}, line ${line}: the tide came in and the tide went out.`).join('\n')
export const book = (count, lines?) => Object.fromEntries(times(count, (n) => [`${n}.md`, chapter(n, lines)]))
export const readUpTo =
  (count) =>
  ({ n }) =>
    n <= count ? read(`${n}.md`) : say()

export const resumed = async (s, run, limits = {}) => (await resumeRun(s.host, run, { limits })).done
export const eventsOf = (s, run, type) => s.events(run).filter((event) => event.type === type)
