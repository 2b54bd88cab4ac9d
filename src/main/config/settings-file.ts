import { statSync } from 'node:fs'
import path from 'node:path'
import type { SettingChange } from '../../shared/api/maintenance.ts'
import { asRecord } from '../../shared/task/schema-parts.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { settingsSchema, type Settings } from '../../shared/task/settings.ts'
import { limitFunction } from 'p-limit'
import { check, refusalOf } from './problems.ts'
import { openYamlFile, readYamlFile, updateYamlFile } from './yaml-file.ts'

type Section = Record<string, unknown>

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
export const changeSettings = limitFunction(
  async (home: string, change: (written: Section) => object): Promise<void> => {
    const file = settingsFile(home)
    const written = exists(file) ? openYamlFile(file).data : {}
    const draft: unknown = JSON.parse(JSON.stringify(change(asRecord(written))))
    const checked = check(settingsSchema, draft)
    if ('problems' in checked) throw refusalOf('Settings', checked.problems)
    await updateYamlFile(file, draft)
  },
  { concurrency: 1 },
)

/** Without a value the key goes, with any section that this leaves empty. Nothing else is touched. */
export function withSetting(section: Section, { key: [name = '', ...rest], value }: SettingChange): Section {
  const inner = rest.length > 0 && withSetting(asRecord(section[name]), { key: rest, value })
  const isEmpty = inner && Object.values(inner).every((entry) => entry === undefined)
  return { ...section, [name]: isEmpty ? undefined : inner || value }
}
