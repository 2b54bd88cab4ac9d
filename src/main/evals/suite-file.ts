import { realpathSync } from 'node:fs'
import path from 'node:path'
import type { Problem } from '../../shared/api/tasks.ts'
import { agentCommandOf } from '../../shared/task/agent.ts'
import { hasChecks } from '../../shared/task/task.ts'
import { Refusal } from '../../shared/text/errors.ts'
import {
  type Case,
  type CaseRecord,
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
import { jobFor, nameOf } from './contenders.ts'

export interface LoadedSuite extends Omit<Suite, 'cases'> {
  name: string
  file: string
  cases: (Case & Pick<CaseRecord, 'name' | 'compared'> & { job: Job })[]
}

/** A misspelt tool is never called, so its grader would always pass and its fault never strike. */
const problemWithTool = (tool: string): string | undefined =>
  tool.includes('(') ? `is "${tool}", but must be a tool's name with no pattern` : problemWithRule(tool)

function problemWithGrader({ never_called: tool, files, unchanged }: Grader): string | undefined {
  return tool ? problemWithTool(tool) : problemWithPlace(files ?? unchanged ?? '*')
}

function refusePointless({ task, job, expect, faults, graders }: LoadedSuite['cases'][number]): void {
  if (expect === 'verified' && !hasChecks(job.task))
    throw new Refusal(`${task} has no items or done_when, so it can never end verified.`)
  if (agentCommandOf(job.task) && (faults.length > 0 || graders.some((one) => one.never_called)))
    throw new Refusal(
      `${task} runs a command agent, which has none of Nightdesk's tools, so never_called and faults would prove nothing.`,
    )
}

/** Gives a name that it has seen before a number. */
function numbering(): (name: string) => string {
  const counts = new Map<string, number>()
  return (name) => {
    const seen = (counts.get(name) ?? 0) + 1
    counts.set(name, seen)
    return seen > 1 ? `${name} (${seen})` : name
  }
}

/** Reads the suite and all of its tasks, so that a mistake in any is refused before money is spent. */
export function loadSuite(file: string, overrides: Partial<Pick<Suite, 'trials' | 'usd'>> = {}): LoadedSuite {
  const opened = openYamlFile(file)
  const suite = opened.parse(suiteSchema)
  const { trials = suite.trials, usd = suite.usd } = overrides
  const inAll = trials * suite.cases.length * Math.max(1, suite.compare.length)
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

  const distinctContender = numbering()
  const contenders = suite.compare.map((keys) => ({ keys, name: distinctContender(nameOf(keys)) }))
  const distinctCase = numbering()
  const cases = located.flatMap(({ entry, taskFile }): LoadedSuite['cases'] => {
    for (const { schema } of entry.graders) if (schema) loadJsonSchema(schema)
    const job = jobFrom(taskFile)
    const name = distinctCase(entry.name ?? job.task.name)
    if (contenders.length === 0) return [{ ...entry, job, name }]
    return contenders.map(({ keys, name: contender }) => ({
      ...entry,
      // It says nothing of another agent or model.
      likely_usd: Object.keys(keys).some((key) => key !== 'name') ? undefined : entry.likely_usd,
      job: jobFor(job, keys),
      name: `${name} · ${contender}`,
      compared: { case: name, contender },
    }))
  })
  cases.forEach(refusePointless)
  const name = suite.name ?? path.parse(file).name
  return { ...suite, trials, usd, name, file: realpathSync.native(file), cases }
}
