import { realpathSync } from 'node:fs'
import path from 'node:path'
import type { Problem } from '../../shared/api/tasks.ts'
import { hasChecks } from '../../shared/task/task.ts'
import { Refusal } from '../../shared/text/errors.ts'
import {
  type Case,
  type Grader,
  MAX_TRIALS_IN_ALL,
  type Suite,
  suiteSchema,
} from '../../shared/task/evals.ts'
import { formatCount } from '../../shared/text/format.ts'
import { loadJsonSchema } from '../config/json-schema.ts'
import { problemWithPlace, problemWithRule } from '../tasks/rule-problems.ts'
import { pathFinder } from '../tasks/task-file.ts'
import { openYamlFile } from '../config/yaml-file.ts'
import type { Job } from '../runs/job.ts'
import { jobFrom } from '../runs/start.ts'

export interface LoadedSuite extends Omit<Suite, 'cases'> {
  name: string
  file: string
  cases: (Case & { name: string; job: Job })[]
}

/** A misspelt tool is never called, so its grader would always pass and its fault never strike. */
const problemWithTool = (tool: string): string | undefined =>
  tool.includes('(') ? `is "${tool}", but must be a tool's name with no pattern` : problemWithRule(tool)

function problemWithGrader({ never_called: tool, files, unchanged }: Grader): string | undefined {
  return tool ? problemWithTool(tool) : problemWithPlace(files ?? unchanged ?? '*')
}

/** Reads the suite and all of its tasks, so that a mistake in any is refused before money is spent. */
export function loadSuite(file: string, overrides: Partial<Pick<Suite, 'trials' | 'usd'>> = {}): LoadedSuite {
  const opened = openYamlFile(file)
  const suite = opened.parse(suiteSchema)
  const { trials = suite.trials, usd = suite.usd } = overrides
  const inAll = trials * suite.cases.length
  if (inAll > MAX_TRIALS_IN_ALL)
    throw new Refusal(
      `${file} comes to ${formatCount(inAll)} trials, and an eval can have at most ${formatCount(MAX_TRIALS_IN_ALL)}. Lower trials, or split the suite.`,
    )
  const problems: Problem[] = []
  const find = pathFinder(file, problems)
  const located = suite.cases.map((entry, index) => {
    for (const [place, grader] of entry.graders.entries()) {
      const key = `cases.${index}.graders.${place}`
      const message = problemWithGrader(grader)
      if (message) problems.push({ key, message })
      grader.schema &&= find(`${key}.schema`, grader.schema)
    }
    for (const [place, { tool }] of entry.faults.entries()) {
      const message = problemWithTool(tool)
      if (message) problems.push({ key: `cases.${index}.faults.${place}.tool`, message })
    }
    return { entry, taskFile: find(`cases.${index}.task`, entry.task) }
  })
  if (problems.length > 0) throw opened.refusal(problems)

  const names = new Map<string, number>()
  const cases = located.map(({ entry, taskFile }) => {
    for (const { schema } of entry.graders) if (schema) loadJsonSchema(schema)
    const job = jobFrom(taskFile)
    if (entry.expect === 'verified' && !hasChecks(job.task))
      throw new Refusal(`${entry.task} has no items or done_when, so it can never end verified.`)
    if (
      typeof job.task.agent === 'object' &&
      (entry.faults.length > 0 || entry.graders.some((one) => one.never_called))
    )
      throw new Refusal(
        `${entry.task} runs a command agent, which has none of Nightdesk's tools, so never_called and faults would prove nothing.`,
      )
    const name = entry.name ?? job.task.name
    const seen = (names.get(name) ?? 0) + 1
    names.set(name, seen)
    return { ...entry, job, name: seen > 1 ? `${name} (${seen})` : name }
  })
  const name = suite.name ?? path.parse(file).name
  return { ...suite, trials, usd, name, file: realpathSync.native(file), cases }
}
