// Real projects and their real runners in the sandbox, through the built command line. The model is a script.
import { execFile, execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { promisify } from 'node:util'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { packagePath } from '../../src/main/package-paths.ts'
import { digest } from '../../src/main/workspace/digest.ts'
import { call, scene, times } from '../support/scene.ts'
import { PROJECTS, plant, taskFor } from './project-fixtures.ts'

/** Every file of the project, its dependencies and its git data included, apart from pytest's cache. */
function filesIn(top) {
  const files = execFileSync(
    'find',
    ['.', '-name', '.pytest_cache', '-prune', '-o', '-type', 'f', '-print0'],
    { cwd: top, encoding: 'utf8' },
  )
  return Object.fromEntries(
    files
      .split('\0')
      .filter(Boolean)
      .map((file) => [path.normalize(file), digest(fs.readFileSync(path.join(top, file)))]),
  )
}

function nightdesk(s, ...args) {
  const program = packagePath('bin/nightdesk.js')
  return promisify(execFile)(process.execPath, [program, ...args, '--json'], { cwd: s.root }).then(
    ({ stdout }) => JSON.parse(stdout.trim().split('\n').at(-1)),
  )
}

describe.each(PROJECTS)('$name', (project) => {
  const { check, bug } = project
  let top, folder
  beforeAll(async () => {
    top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'nightdesk-project-')))
    folder = await plant(project, top)
  })
  afterAll(() => fs.rmSync(top, { recursive: true, force: true }))

  test.for([false, true])('is fixed and put back, with staged: %s', async (staged) => {
    const before = filesIn(top)
    const runTests = call('run_command', { command: `cd ${folder} && ${check} 2>&1 | tail -30` })
    const script = [
      runTests,
      call('read_file', { path: path.join(folder, bug.file) }),
      call('edit_file', { path: bug.file, old: bug.wrong, new: bug.right }),
      runTests,
      call('run_command', { command: 'git status --short' }),
    ]
    const s = await scene({ task: { ...taskFor(project), folder, staged }, script })
    const { run, reason, flags } = await nightdesk(s, 'run', s.taskFile)

    const [failing, , , passing, status] = times(5, (n) => s.resultsOf(n)[0].text)
    expect([reason, flags]).toEqual(['verified', []])
    expect(failing).toContain(bug.clue)
    expect(passing).not.toContain(bug.clue)
    expect(status.match(/^.{2} \S+$/gm)).toEqual([` M ${bug.file}`])
    const fixed = path.join(project.folder, bug.file)
    expect(filesIn(top)).toEqual({ ...before, [fixed]: expect.any(String) })
    expect(fs.readFileSync(path.join(top, fixed), 'utf8')).toContain(bug.right)

    await nightdesk(s, 'undo', run)
    expect(filesIn(top)).toEqual(before)
  })
})
