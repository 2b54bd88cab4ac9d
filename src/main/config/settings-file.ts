import { statSync } from 'node:fs'
import path from 'node:path'
import { settingsSchema, type Settings } from '../../shared/settings.ts'
import { check, refusalOf } from './problems.ts'
import { readYamlFile, updateYamlFile } from './yaml-file.ts'

const settingsFile = (home: string) => path.join(home, 'settings.yaml')

export function loadSettings(home: string): Settings {
  const file = settingsFile(home)
  return statSync(file, { throwIfNoEntry: false })
    ? readYamlFile(file, settingsSchema)
    : settingsSchema.parse({})
}

/** Refuses a draft that could not be loaded again. */
export async function saveSettings(home: string, draft: unknown): Promise<void> {
  const checked = check(settingsSchema, draft)
  if ('problems' in checked) throw refusalOf('Settings', checked.problems)
  await updateYamlFile(settingsFile(home), draft)
}
