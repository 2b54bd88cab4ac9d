// What a person has typed and not saved. It outlives its screen, a reload and the window.
import { useState } from 'react'
import { z } from 'zod'

/** For secrets, and where the browser's storage is full or switched off. */
const unstored = new Map<string, string | null>()

/**
 * A secret outlives only its screen. The browser's storage belongs to a loopback port, and whichever program next
 * serves a page there can read it.
 */
export function kept<Value>(name: string, schema: z.ZodType<Value>, { isSecret = false } = {}) {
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
      unstored.set(key, text)
      if (isSecret) return
      try {
        if (text === null) localStorage.removeItem(key)
        else localStorage.setItem(key, text)
        unstored.delete(key)
      } catch {
        // It stays in `unstored`.
      }
    },
  }
}

type Typed = Record<string, string>

/** A small form's fields, by name. Set it to nothing once they are saved. */
export function useTyped(name: string, options?: { isSecret: boolean }): [Typed, (typed: Typed) => void] {
  const store = kept(name, z.record(z.string(), z.string()), options)
  const [typed, setTyped] = useState(() => store.get() ?? {})
  function change(changed: Typed): void {
    store.set(Object.keys(changed).length > 0 ? changed : undefined)
    setTyped(changed)
  }
  return [typed, change]
}
