// Which files this Nightdesk is, and how to start it again.
import { packagePath } from '../package-paths.ts'

export const LAUNCHER = packagePath('bin', 'nightdesk.js')

/** The desktop app is told which Node opened it. */
export const nodeProgram = (): string =>
  (process.versions.electron && process.env.NIGHTDESK_NODE) || process.execPath
