// What a person has typed and not saved. It outlives its screen, a reload and the window.
import type { z } from 'zod'

/** Stands in where the browser's storage is full or switched off. */
const unstored = new Map<string, string | null>()

export function kept<Value>(name: string, schema: z.ZodType<Value>) {
  const key = `unsaved:${name}`
  return {
    get(): Value | undefined {
      try {
        const text = unstored.has(key) ? unstored.get(key) : localStorage.getItem(key)
        return schema.parse(JSON.parse(text ?? ''))
      } catch {
        return undefined
      }
    },
    set(value: Value | undefined): void {
      const text = value === undefined ? null : JSON.stringify(value)
      try {
        if (text === null) localStorage.removeItem(key)
        else localStorage.setItem(key, text)
        unstored.delete(key)
      } catch {
        unstored.set(key, text)
      }
    },
  }
}
