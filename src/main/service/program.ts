// Which files this Nightdesk is, and how to start it again.
import { readFileSync } from 'node:fs'
import { z } from 'zod'
import { packagePath } from '../package-paths.ts'

export const LAUNCHER = packagePath('bin', 'nightdesk.js')

export const programVersion = (): string =>
  z.object({ version: z.string() }).parse(JSON.parse(readFileSync(packagePath('package.json'), 'utf8')))
    .version

/** The desktop app is told which Node opened it. */
export const nodeProgram = (): string =>
  (process.versions.electron && process.env.NIGHTDESK_NODE) || process.execPath
