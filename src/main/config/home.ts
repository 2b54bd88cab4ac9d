import { chmodSync, mkdirSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import path from 'node:path'
import { Refusal } from '../../shared/text/errors.ts'
import { expandHome, causeOf } from '../workspace/files.ts'

const OWNER_ONLY = 0o700

export const homePath = (): string => path.resolve(expandHome(process.env.NIGHTDESK_HOME || platformFolder()))

/** Where everything is stored. It is created if need be, and only its owner can read it. */
export function homeFolder(): string {
  const home = homePath()
  try {
    mkdirSync(home, { recursive: true, mode: OWNER_ONLY })
    if (statSync(home).mode & 0o077) chmodSync(home, OWNER_ONLY)
  } catch (error) {
    throw new Refusal(
      `Nightdesk cannot keep its data in ${home}: ${causeOf(error)}. Set NIGHTDESK_HOME to a folder of your own.`,
    )
  }
  return home
}

function platformFolder(): string {
  const { LOCALAPPDATA, XDG_DATA_HOME = '' } = process.env
  if (process.platform === 'darwin')
    return path.join(homedir(), 'Library', 'Application Support', 'Nightdesk')
  if (process.platform === 'win32')
    return path.join(LOCALAPPDATA || path.join(homedir(), 'AppData', 'Local'), 'Nightdesk')
  return path.join(
    path.isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : path.join(homedir(), '.local', 'share'),
    'nightdesk',
  )
}

/** The one part of Nightdesk's home in which runs may work, on copies. */
export const WORK_FOLDER = 'work'
