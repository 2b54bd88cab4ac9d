// An eval as JUnit XML: a test suite for each case, and a test for each trial.
import { closeSync, existsSync, mkdirSync, openSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { Refusal } from '../../shared/text/errors.ts'
import type { CaseRecord, EvalRecord, Trial, TrialOutcome } from '../../shared/task/evals.ts'
import { codePointLabel, iso } from '../../shared/text/format.ts'
import { SECOND } from '../../shared/text/units.ts'
import { scoreOf, trialsOf } from '../../shared/views/scores.ts'
import { causeOf } from '../workspace/files.ts'
import { failureText } from './eval-wording.ts'
import { BUILT_IN_AGENT } from '../../shared/task/agent.ts'

/** XML 1.0 cannot hold these, even as references. */
const FORBIDDEN = /[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu

const escape = (text: string): string =>
  text.replace(FORBIDDEN, codePointLabel).replace(/[&<>"\t\n\r]/g, (mark) => `&#${mark.charCodeAt(0)};`)

function element(name: string, attributes: Record<string, string | number>, ...content: string[]): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escape(String(value))}"`)
  const inner = content.some((part) => part.startsWith('<')) ? `\n${content.join('\n')}\n` : content.join('')
  return `<${name}${written.join('')}>${inner}</${name}>`
}

const TAGS: Record<TrialOutcome, string | null> = {
  passed: null,
  failed: 'failure',
  api_error: 'error',
  cut_off: 'skipped',
  waiting: 'skipped',
  running: 'skipped',
}

/** Trials run side by side, so the sum can be more than the eval took. Readers add up in the same way. */
const secondsOf = (trials: Trial[]): string =>
  (trials.reduce((total, { ms = 0 }) => total + ms, 0) / SECOND).toFixed(3)

const timestampOf = (at: number): string => iso(at).replace(/\.\d+/, '')

function totalsOf(trials: Trial[]): Record<string, number | string> {
  const count = (tag: string): number => trials.filter(({ outcome }) => TAGS[outcome] === tag).length
  return {
    tests: trials.length,
    failures: count('failure'),
    errors: count('error'),
    skipped: count('skipped'),
    time: secondsOf(trials),
  }
}

function testCase(classname: string, trial: Trial, index: number): string {
  const tag = TAGS[trial.outcome]
  const message = trial.failures[0]?.title ?? 'It was cut off'
  const detail = trial.failures.map((failure) => failureText(trial, failure)).join('\n\n')
  return element(
    'testcase',
    { classname, name: `trial ${index + 1}`, time: secondsOf([trial]) },
    ...(tag ? [element(tag, { message }, escape(detail))] : []),
    ...(trial.run ? [element('system-out', {}, `nightdesk show ${trial.run}`)] : []),
  )
}

function testSuite(result: CaseRecord, { minPassRate, startedAt }: EvalRecord): string {
  const { name, agent = BUILT_IN_AGENT, model, trials } = result
  const { verdict, rate, usd } = scoreOf(result, minPassRate)
  const properties = Object.entries({
    verdict,
    pass_rate: rate ?? '',
    min_pass_rate: minPassRate,
    usd,
    model,
    agent,
  })
  return element(
    'testsuite',
    { name, ...totalsOf(trials), timestamp: timestampOf(trials[0]?.startedAt ?? startedAt) },
    element('properties', {}, ...properties.map(([key, value]) => element('property', { name: key, value }))),
    ...trials.map((trial, index) => testCase(name, trial, index)),
  )
}

export function junitOf(record: EvalRecord): string {
  const totals = { ...totalsOf(trialsOf(record)), timestamp: timestampOf(record.startedAt) }
  const suites = record.cases.map((result) => testSuite(result, record))
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', { name: record.name, ...totals }, ...suites)}\n`
}

/** Makes the file's folder, and leaves the file as it was. */
export function requireWritable(file: string): void {
  const isNew = !existsSync(file)
  try {
    mkdirSync(dirname(file), { recursive: true })
    closeSync(openSync(file, 'a'))
    if (isNew) rmSync(file)
  } catch (error) {
    throw new Refusal(`${file} cannot be written: ${causeOf(error)}. Nothing was started.`)
  }
}
