// Paths are inside hashed events, so a store can be used only where it was written. Bubblewrap shows
// any folder at that one place, to one process, which lets copies be used side by side.
import { execFile } from 'node:child_process'
import { readdirSync, readlinkSync } from 'node:fs'
import { promisify } from 'node:util'
import { z } from 'zod'
import { packagePath } from '../../src/main/package-paths.ts'

const PLACE = '/fixture'

const execute = promisify(execFile)
const haltSchema = z.object({ code: z.literal(3), stdout: z.string() })

const thisMachine = (): string[] =>
  readdirSync('/', { withFileTypes: true }).flatMap((entry) => {
    const path = `/${entry.name}`
    return entry.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--dev-bind', path, path]
  })

/** Runs the command line on the store in `root/home`, and returns its JSON lines. Any other exit than expected rejects. */
export async function nightdeskIn(root: string, args: string[], { mayHalt = false } = {}) {
  const mounts = [...thisMachine(), '--bind', root, PLACE, '--chdir', PLACE, '--die-with-parent']
  const cli = ['--no-warnings', packagePath('src/main/cli/main.ts')]
  const { stdout } = await execute('bwrap', [...mounts, process.execPath, ...cli, '--json', ...args], {
    env: { PATH: process.env.PATH, HOME: `${PLACE}/user`, NIGHTDESK_HOME: `${PLACE}/home` },
  }).catch((error: unknown) => {
    const halt = haltSchema.safeParse(error)
    if (mayHalt && halt.success) return halt.data
    throw error
  })
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => z.looseObject({}).parse(JSON.parse(line)))
}
