// Git, run on the operator's repository from outside the sandbox. It starts no hook and asks nothing.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, realpathSync } from 'node:fs'
import path from 'node:path'
import { buffer, text } from 'node:stream/consumers'
import { Refusal, codeOf } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { holds } from './files.ts'
import { searchPathOutside } from './real-paths.ts'

/** Git starts none of the repository's own programs, and takes no ordinary folder for a repository. */
export const QUIET = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'safe.bareRepository=explicit',
]
const GIT_TIME_MS = 600_000
/** Any other `GIT_` variable could point git at another repository, index or work tree. */
const KEPT_VARIABLE =
  /^(?!GIT_)|^GIT_((AUTHOR|COMMITTER)_(NAME|EMAIL)|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH)$/i

export const isInRepository = (folder: string): boolean =>
  existsSync(path.join(folder, '.git')) ||
  (path.dirname(folder) !== folder && isInRepository(path.dirname(folder)))

export interface GitOptions {
  cwd?: string
  env?: Record<string, string>
  config?: string[]
  input?: string | Buffer
}

export class Git {
  readonly #folder: string
  readonly #options: GitOptions

  constructor(folder: string, options: GitOptions = {}) {
    this.#folder = folder
    this.#options = options
  }

  with({ env, config = [], ...rest }: GitOptions): Git {
    const own = this.#options
    const merged = { env: { ...own.env, ...env }, config: [...(own.config ?? []), ...config] }
    return new Git(this.#folder, { ...own, ...rest, ...merged })
  }

  /** For a command whose failure is an answer. */
  async attempt(...args: string[]): Promise<{ code: number | null; stdout: Buffer; stderr: string }> {
    const { cwd = this.#folder, env, config = [], input } = this.#options
    const child = spawn('git', [...[...QUIET, ...config].flatMap((each) => ['-c', each]), ...args], {
      cwd,
      env: { ...environmentFor(this.#folder), ...env },
      timeout: GIT_TIME_MS,
    })
    // If git has gone already, its exit says why.
    child.stdin.on('error', () => undefined).end(input)
    try {
      const [stdout, stderr] = await Promise.all([
        buffer(child.stdout),
        text(child.stderr),
        once(child, 'close'),
      ])
      return { code: child.exitCode, stdout, stderr }
    } catch (error) {
      throw codeOf(error) === 'ENOENT' ? new Refusal('This needs git, which is not on the PATH.') : error
    }
  }

  async bytes(...args: string[]): Promise<Buffer> {
    const { code, stdout, stderr } = await this.attempt(...args)
    if (code !== 0) throw gitFailure(args[0], stderr)
    return stdout
  }

  async line(...args: string[]): Promise<string> {
    return (await this.bytes(...args)).toString().replace(/\n$/, '')
  }

  /** The files in the folder, outside `.git`, that git reads settings from, as with `include.path`. */
  async settingsInFolder(): Promise<string[]> {
    const top = await this.line('rev-parse', '--show-toplevel')
    const fields = (await this.line('config', '--list', '--show-origin', '--name-only', '-z')).split('\0')
    const files = [...new Set(fields)].flatMap((field) =>
      field.startsWith('file:') ? path.resolve(top, field.slice('file:'.length)) : [],
    )
    return [...new Set(files.flatMap((file) => [file, realpathSync.native(file)]))]
      .filter((file) => holds(this.#folder, file))
      .map((file) => path.relative(this.#folder, file).replaceAll(path.sep, '/'))
      .filter((file) => !file.startsWith('.git/'))
  }

  /** Undefined if git says no. */
  async ask(...args: string[]): Promise<string | undefined> {
    const { code, stdout } = await this.attempt(...args)
    return code === 0 ? stdout.toString().replace(/\n$/, '') : undefined
  }
}

export const gitFailure = (command: string | undefined, stderr: string): Refusal =>
  new Refusal(`git ${command} failed: ${clip(stderr.trim(), 1000) || 'it was stopped'}`)

function environmentFor(folder: string): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => KEPT_VARIABLE.test(name))),
    PATH: searchPathOutside(folder),
    LC_ALL: 'C',
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_LAZY_FETCH: '1',
  }
}
