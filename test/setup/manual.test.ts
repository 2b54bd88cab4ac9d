import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { parse } from 'yaml'
import { REFERENCE_PAGES, freshPage } from '../../scripts/reference/pages.ts'
import { DESCRIPTIONS } from '../../scripts/task-schema/descriptions.ts'
import { loadSettings } from '../../src/main/config/settings-file.ts'
import { loadSuite } from '../../src/main/evals/suite-file.ts'
import { loadTask } from '../../src/main/tasks/task-file.ts'
import { OTHER_CLIENTS_KEYS } from '../../src/shared/task/mcp-servers.ts'

const INDEX = 'docs/README.md'
const MANUAL = fs.globSync('docs/**/*.md')
const PAGES = ['README.md', ...MANUAL]
const proseOf = (page) => fs.readFileSync(page, 'utf8').replace(/^```[^]*?^```/gm, '')
const linksIn = (page) =>
  [
    ...proseOf(page)
      .replace(/`.*?`/g, '')
      .matchAll(/\]\((?!https?:)(.+?)\)/g),
  ].map(([, link]) => link)
const anchorsIn = (page) =>
  [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )

test.each(PAGES)('every link in %s leads somewhere', (page) => {
  const broken = linksIn(page).filter((link) => {
    const [file, anchor] = link.split('#')
    const target = file ? path.join(path.dirname(page), file) : page
    return !fs.existsSync(target) || (anchor && !anchorsIn(target).includes(anchor))
  })
  expect(broken).toEqual([])
})

test('the index links every page', () => {
  const linked = [INDEX, ...linksIn(INDEX).map((link) => path.join('docs', link))]
  expect(MANUAL.filter((page) => !linked.includes(page))).toEqual([])
})

test.each(REFERENCE_PAGES)('%s is as `npm run docs` writes it', async (file) => {
  expect(fs.readFileSync(file, 'utf8')).toBe(await freshPage(file))
})

test('the reference has every key of a task', () => {
  const documented = proseOf('docs/reference/task-file.md').match(/(?<=^\| `)[\w.]+/gm)
  const described = Object.keys(DESCRIPTIONS).filter(
    (key) => !(key.replace('mcpServers.', '') in OTHER_CLIENTS_KEYS),
  )
  expect(described.filter((key) => !documented.includes(key))).toEqual([])
})

test('the reference has every command that --help lists', () => {
  const args = ['--no-warnings', 'src/main/cli/main.ts', '--help']
  const help = execFileSync(process.execPath, args, { encoding: 'utf8' })
  const listed = help.slice(0, help.indexOf('Try it with no key')).match(/(?<=^ {2})(?!help )[a-z][a-z-]+/gm)
  const documented = proseOf('docs/reference/commands.md').match(/(?<=^- `)[a-z-]+/gm)
  expect(new Set(documented)).toEqual(new Set(listed))
})

const SAMPLES = MANUAL.flatMap((page) =>
  [...fs.readFileSync(page, 'utf8').matchAll(/^```yaml\n([^]*?)^```/gm)].map(([, yaml]) => ({ page, yaml })),
)

// A sample is a task, or a few keys of one, unless its first line names another file.
test.each(SAMPLES)('sample %# loads, in $page', ({ yaml }) => {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'manual-'))
  onTestFinished(() => fs.rmSync(root, { recursive: true }))
  function write(name, text) {
    fs.writeFileSync(path.join(root, name), text)
    return path.join(root, name)
  }
  const { folder = 'folder', prompt } = parse(yaml)
  fs.cpSync('resources/examples/vendor-pull', root, { recursive: true })
  fs.mkdirSync(path.join(root, folder), { recursive: true })
  const least = 'folder: folder\nprompt: Work.\n'
  write('task.yaml', `${least}done_when: { files: '*.json' }\n`)

  const loaders = {
    '# settings.yaml': () => loadSettings(path.dirname(write('settings.yaml', yaml))),
    '# suite.yaml': () => loadSuite(write('suite.yaml', yaml)),
  }
  const load =
    loaders[yaml.split('\n')[0]] ?? (() => loadTask(write('task.yaml', prompt ? yaml : least + yaml)))
  expect(load).not.toThrow()
})
