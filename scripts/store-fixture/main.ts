// Writes test/fixtures/store-VERSION.tar.gz: a store, its runs' folders, and what this version says of them.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import manifest from '../../package.json' with { type: 'json' }
import { packagePath } from '../../src/main/package-paths.ts'
import { ANSWER, JOBS, SUITE } from './jobs.ts'
import { nightdeskIn } from './stage.ts'

const archive = packagePath('test', 'fixtures', `store-${manifest.version}.tar.gz`)
if (fs.existsSync(archive)) {
  console.error(`${archive} exists, and a release's store is never written again. Raise the version first.`)
  process.exit(1)
}

const root = fs.mkdtempSync(join(tmpdir(), 'nightdesk-fixture-'))
const nightdesk = (...args: string[]) => nightdeskIn(root, args)

function write(path: string, content: string | Buffer): void {
  fs.mkdirSync(dirname(join(root, path)), { recursive: true })
  fs.writeFileSync(join(root, path), content)
}

/** Approves and answers whatever it asks, and returns the run's id. */
async function runAttended(task: string): Promise<string> {
  const running = nightdeskIn(root, ['run', task], { mayHalt: true })
  while (!(await Promise.race([running, sleep(2000)])))
    for (const { id, question } of await nightdesk('approvals'))
      await (question ? nightdesk('answer', String(id), ANSWER) : nightdesk('approve', String(id)))
  return String((await running).at(-1)?.run)
}

function refuseLocalPaths(): void {
  const local = [packagePath(), root, dirname(process.execPath)]
  for (const entry of fs.readdirSync(root, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name)
    const found = entry.isFile() && local.find((path) => fs.readFileSync(file).includes(path))
    if (found) throw new Error(`${file} holds the path ${found}.`)
  }
}

try {
  for (const [name, { files, task, script, afterwards = [] }] of Object.entries(JOBS)) {
    for (const [path, content] of Object.entries(files))
      for (const copy of ['folder', 'original']) write(`${name}/${copy}/${path}`, content)
    const [file, source] =
      typeof script === 'string' ? ['script.mjs', script] : ['script.json', JSON.stringify(script)]
    write(`${name}/${file}`, source)
    const defaults = { name, folder: 'folder', prompt: 'Do the job.', model: `script:${file}` }
    write(`${name}/task.json`, JSON.stringify({ ...defaults, ...task }))
    const run = await runAttended(`${name}/task.json`)
    for (const [command, ...args] of afterwards) await nightdesk(command, run, ...args)
  }
  const runs = await nightdesk('runs')
  write('suite.json', JSON.stringify(SUITE))
  const evaluation = (await nightdesk('eval', 'suite.json')).at(-1)
  // Fills the search index, so that it too is this version's.
  await nightdesk('search', 'rope')
  write('expected.json', JSON.stringify({ runs, evaluation, notes: await nightdesk('notes') }))
  refuseLocalPaths()
  // An archive keeps the modes, times and empty folders that git would lose.
  execFileSync('tar', ['-czf', archive, '--owner=0', '--group=0', '--numeric-owner', '-C', root, '.'])
  console.log(`Wrote ${archive}`)
} finally {
  fs.rmSync(root, { recursive: true, force: true })
}
