// Gathers one preset. Every address goes through here, so that no credential reaches a task file.
import { readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import type { Preset } from '../../../shared/api/tasks.ts'
import { hostEntrySchema } from '../../../shared/task/hosts.ts'
import { ifPossible } from '../../workspace/real-paths.ts'
import { decodeText } from '../../workspace/text.ts'

const MAX_FILE_BYTES = 20_000_000
/** Some registries take their token as a part of the path. */
const TOKEN = /(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{16,}|[\w-]{32,}/i
/** An address that needs no quoting in a command, a variable or a settings file. */
const PLAIN = /^[\w.~%+:/@[\]-]+$/

export class Recipe {
  readonly folder: string
  readonly #hosts = new Set<string>()
  readonly #notes = new Set<string>()
  readonly #env: Record<string, string> = {}

  constructor(folder: string) {
    this.folder = folder
  }

  /** One of the project's files; empty unless it is a plain one of a usual size. */
  read(name: string): string {
    const file = path.join(this.folder, name)
    const stats = ifPossible(() => statSync(file))
    const isPlain = stats?.isFile() && stats.size <= MAX_FILE_BYTES
    return (isPlain && ifPossible(() => decodeText(readFileSync(file))?.text)) || ''
  }

  /** What the pattern's first group finds in one of the project's files. */
  named(name: string, pattern: RegExp): string[] {
    return [...new Set(Array.from(this.read(name).matchAll(pattern), ([, found = '']) => found))]
  }

  /** Lets commands reach the hosts of these addresses. */
  reach(...addresses: string[]): void {
    for (const address of addresses) {
      const url = URL.parse(address.replace(/^(\w+\+)+/, ''))
      const { data: host } = hostEntrySchema.safeParse(url && /^https?:$/.test(url.protocol) && url.host)
      if (host && !host.includes('*')) this.#hosts.add(host)
    }
  }

  /** The same for a registry. Returns its address as a task may hold it, if there is such a one. */
  registry(address: string | undefined): string | undefined {
    const [, kind = '', rest = ''] = /^(\w+\+)?(.*)$/s.exec(address ?? '') ?? []
    const url = URL.parse(rest)
    if (!url || !/^https?:$/.test(url.protocol) || !PLAIN.test(url.origin)) return undefined
    this.reach(url.href)
    const bare = url.origin + url.pathname
    if (TOKEN.test(url.pathname) || !PLAIN.test(bare)) {
      this.note(
        `The address of ${url.host} may hold a secret, so its path was left out. Give the whole as a \${VARIABLE}.`,
      )
      // With no address at all, a public package of the same name would be installed.
      return `${kind}${url.origin}/`
    }
    if (url.username || url.password || url.search)
      this.note(`The login for ${url.host} was not copied. If it needs one, give it as a \${VARIABLE}.`)
    return kind + bare
  }

  /** The addresses of several, as one variable lists them. */
  registries(addresses: string[], separator = ' '): string {
    return addresses.flatMap((address) => this.registry(address) ?? []).join(separator)
  }

  /** Those with no value are left out. */
  set(variables: Record<string, string | false | undefined>): void {
    for (const [name, value] of Object.entries(variables)) if (value) this.#env[name] = value
  }

  note(text: string): void {
    this.#notes.add(text)
  }

  get gathered(): Pick<Preset, 'hosts' | 'env' | 'notes'> {
    return { hosts: [...this.#hosts], env: this.#env, notes: [...this.#notes] }
  }
}
