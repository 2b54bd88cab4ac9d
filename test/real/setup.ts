import { installModel } from './model.ts'

/** Installs before the first test, so that a slow download counts against no timeout. */
export async function setup(): Promise<void> {
  await installModel()
}
