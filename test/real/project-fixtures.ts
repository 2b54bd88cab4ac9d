// Published projects (both MIT) with their own tests and runners, each with one planted bug.
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import { write } from '../support/scene.ts'

export interface Project {
  name: string
  /** The task's folder, relative to the project's top. */
  folder: string
  /** Runs its tests there. */
  check: string
  /** `file` is relative to the folder, and `clue` is in the output of the failing tests. */
  bug: { file: string; right: string; wrong: string; clue: string }
  /** Fetches it into an empty folder. A virtualenv works only where it was made, so there is no cache. */
  install(top: string): Promise<void>
}

const run = (cwd: string, program: string, ...args: string[]) => promisify(execFile)(program, args, { cwd })

async function unpack(folder: string, archive: string): Promise<void> {
  await run(folder, 'tar', '--extract', '--no-same-owner', '--strip-components=1', '--file', archive)
  fs.rmSync(path.join(folder, archive))
}

/** Its own `npm test` also lints and asks the registry for an audit, so that is cut down to the tests. */
async function fetchMinimist(folder: string): Promise<void> {
  fs.mkdirSync(folder, { recursive: true })
  await run(folder, 'npm', 'pack', 'minimist@1.2.8')
  await unpack(folder, 'minimist-1.2.8.tgz')
  await run(folder, 'npm', 'pkg', 'delete', 'scripts', 'devDependencies')
  await run(folder, 'npm', 'pkg', 'set', "scripts.test=tape 'test/**/*.js'", 'devDependencies.tape=5.9.0')
}

const npmInstall = (top: string) => run(top, 'npm', 'install', '--ignore-scripts', '--no-audit', '--no-fund')

/** An editable install, so that the virtualenv names the folder by its full path. */
async function installInflection(top: string, folder: string): Promise<void> {
  fs.mkdirSync(folder, { recursive: true })
  await run(top, 'python3', '-m', 'venv', '.venv')
  const pip = path.join(top, '.venv/bin/pip')
  await run(folder, pip, 'download', '--no-deps', '--no-binary', 'inflection', 'inflection==0.5.1')
  await unpack(folder, 'inflection-0.5.1.tar.gz')
  // Out of the package's own folder, the tests can find it only by way of the install.
  fs.mkdirSync(path.join(folder, 'tests'))
  fs.renameSync(path.join(folder, 'test_inflection.py'), path.join(folder, 'tests/test_inflection.py'))
  await run(folder, pip, 'install', 'pytest==8.3.5', '--editable', '.')
}

const MINIMIST = {
  check: 'npm test',
  bug: { file: 'index.js', right: '/^0x[0-9a-f]+$/i', wrong: '/^0x[0-9]+$/i', clue: '# fail  2' },
}
const INFLECTION = {
  check: 'pytest -q',
  bug: {
    file: 'inflection/__init__.py',
    right: 'in (11, 12, 13)',
    wrong: 'in (11, 12)',
    clue: 'test_ordinal',
  },
}

export const PROJECTS: Project[] = [
  {
    ...MINIMIST,
    name: 'minimist',
    folder: '.',
    async install(top) {
      await fetchMinimist(top)
      await npmInstall(top)
    },
  },
  {
    ...MINIMIST,
    name: 'minimist as a package of an npm workspace',
    folder: 'packages/args',
    async install(top) {
      await fetchMinimist(path.join(top, 'packages/args'))
      write(top, {
        'package.json': JSON.stringify({ private: true, workspaces: ['packages/*'] }),
        'README.md': '',
      })
      await npmInstall(top)
    },
  },
  { ...INFLECTION, name: 'inflection', folder: '.', install: (top) => installInflection(top, top) },
  {
    ...INFLECTION,
    name: "inflection with the virtualenv at its repository's top",
    folder: 'libs/inflection',
    install: (top) => installInflection(top, path.join(top, 'libs/inflection')),
  },
]

/** Installs the project in `top`, commits it with its bug, and returns the task's folder. */
export async function plant(project: Project, top: string): Promise<string> {
  await project.install(top)
  const folder = path.join(top, project.folder)
  const { file, right, wrong } = project.bug
  const source = fs.readFileSync(path.join(folder, file), 'utf8')
  write(folder, { [file]: source.replace(right, wrong) })
  write(top, { '.gitignore': 'node_modules\n.venv\n__pycache__\n.pytest_cache\n*.egg-info\n' })
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false']
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Plant a bug']])
    await run(top, 'git', ...args)
  return folder
}

/** What to give any model, scripted or real, beside `folder` and `model`. */
export const taskFor = ({ check }: Project) => ({
  prompt: `\`${check}\` fails. Find the bug in the source and fix it.`,
  permissions: { allow: [`run_command(${check}*)`, 'run_command(git status*)', 'run_command(git diff*)'] },
  done_when: [{ command: check }],
  limits: { approval_wait: '1s' },
})
