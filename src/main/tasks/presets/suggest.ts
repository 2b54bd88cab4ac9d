import { existsSync } from 'node:fs'
import path from 'node:path'
import type { Preset } from '../../../shared/api/tasks.ts'
import { MANAGERS } from './managers.ts'
import { Recipe } from './recipe.ts'

/** One for each kind of project that the folder is. */
export function presetsFor(folder: string): Promise<Preset[]> {
  const suggested = MANAGERS.flatMap((manager) => {
    const file = manager.files.find((name) => existsSync(path.join(folder, name)))
    return file ? [{ manager, file }] : []
  }).filter((one, _place, all) => one === all.find(({ manager }) => manager.family === one.manager.family))
  return Promise.all(
    suggested.map(async ({ manager, file }) => {
      const recipe = new Recipe(folder)
      const setup = await manager.plan(recipe)
      return { name: manager.name, file, setup, ...recipe.gathered }
    }),
  )
}
