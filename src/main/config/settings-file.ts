import { statSync } from 'node:fs'
import path from 'node:path'
import { isRecord } from '../../shared/task/schema-parts.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { settingsSchema, type Settings } from '../../shared/task/settings.ts'
import { check, refusalOf } from './problems.ts'
import { openYamlFile, readYamlFile, updateYamlFile } from './yaml-file.ts'

const settingsFile = (home: string) => path.join(home, 'settings.yaml')
const exists = (file: string) => statSync(file, { throwIfNoEntry: false }) !== undefined

export function loadSettings(home: string): Settings {
  const file = settingsFile(home)
  return exists(file) ? readYamlFile(file, settingsSchema) : settingsSchema.parse({})
}

/** The defaults, and what is wrong, if the file cannot be read. */
export function readableSettings(home: string): { settings: Settings; problem: string | null } {
  try {
    return { settings: loadSettings(home), problem: null }
  } catch (error) {
    return { settings: settingsSchema.parse({}), problem: messageOf(error) }
  }
}

/** `change` is given the file as it is written, right or wrong. What could not be loaded again is refused. */
export async function changeSettings(
  home: string,
  change: (written: Record<string, unknown>) => object,
): Promise<void> {
  const file = settingsFile(home)
  const written = exists(file) ? openYamlFile(file).data : {}
  const draft: unknown = JSON.parse(JSON.stringify(change(isRecord(written) ? written : {})))
  const checked = check(settingsSchema, draft)
  if ('problems' in checked) throw refusalOf('Settings', checked.problems)
  await updateYamlFile(file, draft)
}
