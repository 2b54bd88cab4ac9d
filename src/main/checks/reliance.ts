// What a command check may rely on, beyond what it protects. A change to one of these is flagged and not
// refused, since a job may rightly have to mend a fixture.
import path from 'node:path'
import type { Check } from '../../shared/task/checks.ts'
import { type PathTest, covering, escapeGlob } from '../guards/glob.ts'
import { relativeTo } from '../workspace/files.ts'
import { type Invocation, invocationsOf } from './invocations.ts'
import { CACHES, GUARDED_BY_CHECKS, anywhere } from './protection.ts'

const EXPECTATIONS = [
  '{fixture,fixtures,__fixtures__,golden,goldens,snapshots,baseline,baselines,cassettes,mocks,stubs}',
  '{expected,golden}{,[._-]*}',
  '*[._-]{expected,golden,approved}{,.*}',
  '*.{snap,ambr}',
  '{test,tests,testing,spec}{,-,_}{util,utils,helper,helpers,support,data,lib,setup,fixtures,cases}{,.*}',
]
const OTHER_TESTS = [
  '{e2e,cypress,testing,integration-tests,integration_tests,androidTest,*.Tests}',
  '*.{e2e,e2e-spec,cy,tests}.*',
  '*.{feature,bats,t}',
]
/** A glob would ignore the capital, and take `Latest.java` for a test. */
const TEST_CLASS = /(^|\/)(Test[A-Z]\w*|\w+(Tests?|TestCase|Spec|IT))\.(java|kt|scala|groovy|cs|php|swift)$/
/** Runners and linters load these by themselves, so a new one counts too. */
const SETTINGS = [
  '{setupTests,setup-tests,setup_tests,test-setup,testSetup,globalSetup,global-setup,jest-setup}.*',
  '{jest,vitest,playwright,cypress,karma,ava,eslint}.{config,setup,workspace,conf}.*',
  '{conftest.py,pytest.ini,.mocharc*,.eslintrc*,.eslintignore,.oxlintrc.json,biome.json,tsconfig.json,tsconfig.*.json}',
  '{mypy.ini,.mypy.ini,ruff.toml,.ruff.toml,.flake8,.pylintrc,.coveragerc,.rubocop.yml,.golangci.*}',
]

const COMPARES = /^(diff|cmp|comm|sdiff)$/
const SUMS = /^(sha\d+|md5|b2)sum$/
const TAKES_SETTINGS = /^(-[cfpr]|--(config|config-file|rcfile|project|require|import|file|schema|setup))$/
/** Of two files that are compared, the one that the job is to make. */
const RESULT = /(^|[._-])(out|outputs?|actual|results?|got|build|dist|generated|new)($|[._\d-])/i
/** Whatever program it is given to, this is what a result is held against. */
const REFERENCE = /(^|[/._-])(ref|reference|want|wanted|correct|truth|gold)($|[/._\d-])/i
const DATA = /\.(txt|out|log|[ct]sv|jsonl?|xml|ya?ml|dat|bin|png)$/i

const mayBeResult = (word: string): boolean => word.split('/').some((name) => RESULT.test(name))

function namesSettings(program: string, flag = ''): boolean {
  if (program.endsWith('grep')) return /^(-[a-zA-Z]*f|--file)$/.test(flag)
  // To these, such a flag is followed by the very file that is checked.
  if (/^(test|\[|ls|wc|cp|rm|mkdir)$/.test(program)) return false
  return TAKES_SETTINGS.test(flag) && !(flag === '-c' && /^(node|ruby|perl|g?cc|g\+\+|clang)$/.test(program))
}

function namedBy({ program, args, folder, scripts }: Invocation): string[] {
  const words = args.flatMap((arg) => (arg.startsWith('--') ? arg.split('=') : [arg]))
  const isComparison = COMPARES.test(program) || (program === 'git' && words[0] === 'diff')
  // With nothing else to be held against, as in `run | diff - output.txt`, a file's name says nothing.
  const hasReference = words.some(
    (word) => !/^([-<]|\d+$)/.test(word) && (REFERENCE.test(word) || !mayBeResult(word)),
  )
  const named = words.filter((word, at) => {
    if (word.startsWith('-')) return false
    if (REFERENCE.test(word) && DATA.test(word)) return true
    if (isComparison || SUMS.test(program)) return (isComparison && !hasReference) || !mayBeResult(word)
    return (namesSettings(program, words[at - 1]) && /\.\w+$/.test(word)) || word.endsWith('.in')
  })
  return [...scripts, ...named.map((word) => path.resolve(folder, word))]
}

/** `root` is where the files are now, and `folder` where commands see them. */
export function relianceOf(
  checks: Check[],
  root: string,
  folder: string,
): { onExisting: PathTest; onNew: PathTest } {
  const named = invocationsOf(checks, root, true)
    .flatMap(namedBy)
    .flatMap((file) => relativeTo(root, file) || relativeTo(folder, file) || [])
  const isCache = covering(CACHES)
  const isListed = covering([
    ...GUARDED_BY_CHECKS,
    ...anywhere([...EXPECTATIONS, ...OTHER_TESTS, ...SETTINGS]),
    ...named.map(escapeGlob),
  ])
  const isExpectation = covering(anywhere(['{expected,golden}{,[._-]*}']))
  const isSetting = covering(anywhere(SETTINGS))
  return {
    onExisting: (file) => (isListed(file) || TEST_CLASS.test(file)) && !isCache(file),
    onNew: (file) => isSetting(file) || isExpectation(file),
  }
}
