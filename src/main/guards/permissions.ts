// Decides whether a call runs, asks or is refused. Deny beats ask, ask beats allow, and any of them beats
// the tool's default.
import { clip } from '../../shared/text/format.ts'
import type { Task } from '../../shared/task/task.ts'
import { fitsLink, isAllowedBy, linksOf } from './command-chain.ts'
import { type AskedCommand, grantFor, isGranted } from './command-grants.ts'
import { TooNested, parseCommand, readingsOf } from './command-rules.ts'
import { type PathTest, covering, matching } from './glob.ts'
import { type Objection, combined, outermost } from './objection.ts'
import type { Reach } from './reach.ts'
import { READ_METHODS, allowsRequest, catchesRequest } from './request-rules.ts'
import { type Rule, fitsWildcard, namesTool, narrowestRule, parseRule } from './rule.ts'
import type { FileUse, Subject } from './subject.ts'

export type Permission =
  | { ruling: 'allow' }
  | { ruling: 'ask'; like?: string }
  | ({ ruling: 'deny' } & Objection)

type Use = 'lists' | 'searches' | 'reads' | 'writes' | 'removes'

/** What the rules need to know of a built-in tool. Any other asks. */
export interface ToolRules {
  name: string
  /** What happens when no rule matches. With `always`, no rule, hook or person stands in its way. */
  byDefault: 'allow' | 'ask' | 'always'
  /** Its patterns are paths, and one that denies or asks holds for every tool that would use the file in these ways. */
  governs?: Use[]
  /** It may repeat without tripping a breaker. */
  polls?: true
}

export interface Boundary {
  tools: readonly ToolRules[]
  permissions: Task['permissions']
  polling?: string[]
  /** Can be read, never changed. */
  isProtected: PathTest
  /** The same, but no mount need keep a command from it: a change is put back. */
  isPutBack?: PathTest
  isAppendOnly?: PathTest
  /** Why a path is any of those three. Being append-only counts only against a loss. */
  objectionsTo?: (path: string, isLoss: boolean) => Objection[]
  /** Why no file tool may put something here, though a command may. */
  objectionToPlanting?: (path: string) => Objection | undefined
  /** Nightdesk's own data, where it lies inside the folder: neither read nor changed. */
  isPrivate: PathTest
  /** A glob from a rule, as one or more globs of real paths relative to the folder. */
  resolveGlob(glob: string): string[]
}

const USES = ['reads', 'writes', 'removes'] as const
const MAX_SUGGESTED = 20

type PathRule = Rule & { covers: PathTest; matches: PathTest; governs: Use[] }

const forbiddenBy = ({ text }: Rule, key: 'deny' | 'ask'): Objection => ({
  why: `The task's rules forbid this (${key}: ${text}).`,
  remedy: [{ op: 'remove', key: `permissions.${key}`, value: text }],
})

export class Permissions implements Reach {
  readonly #boundary: Boundary
  readonly #allow: PathRule[]
  readonly #ask: PathRule[]
  readonly #deny: PathRule[]
  readonly #polling: PathRule[]
  readonly isPrivate: PathTest
  readonly isUnlisted: PathTest
  readonly isHidden: PathTest
  readonly isReadOnly: PathTest
  readonly isPutBack: PathTest
  readonly isAppendOnly: PathTest

  constructor(boundary: Boundary) {
    const compile = (texts: string[], globsOf = (glob: string) => boundary.resolveGlob(glob)): PathRule[] =>
      texts.flatMap((text) => {
        const rule = parseRule(text)
        if (!rule) return []
        const governs = boundary.tools.flatMap((tool) => (namesTool(rule, tool.name) && tool.governs) || [])
        const globs = rule.pattern && governs.length > 0 ? globsOf(rule.pattern) : []
        return [{ ...rule, governs, covers: covering(globs), matches: matching(globs) }]
      })
    this.#boundary = boundary
    this.#allow = compile(boundary.permissions.allow)
    this.#ask = compile(boundary.permissions.ask)
    this.#deny = compile(boundary.permissions.deny)
    // Elsewhere the folder's own name stands for all that is in it, which here would switch the breaker off.
    this.#polling = compile(boundary.polling ?? [], (written) =>
      boundary.resolveGlob(written).map((glob) => (glob === '**' && !/[*/]$/.test(written) ? '.' : glob)),
    )

    // A listing, a search or a command cannot stop to ask about one file, so for them ask means no.
    const keptFrom = (use: Use, also: PathTest = () => false): PathTest => {
      const rules = [...this.#deny, ...this.#ask].filter((rule) => rule.pattern && rule.governs.includes(use))
      return (path) => boundary.isPrivate(path) || also(path) || rules.some((rule) => rule.covers(path))
    }
    this.isPrivate = boundary.isPrivate
    this.isPutBack = boundary.isPutBack ?? (() => false)
    this.isAppendOnly = boundary.isAppendOnly ?? (() => false)
    this.isUnlisted = keptFrom('lists')
    this.isHidden = keptFrom('searches')
    this.isReadOnly = keptFrom('removes', boundary.isProtected)
  }

  /** `grants` are rules that a person added during the run. They answer an ask, never a deny. */
  judge(
    tool: string,
    subject: Subject,
    grants: readonly string[] = [],
    seen?: ReadonlySet<string>,
  ): Permission {
    let catches: (rule: PathRule) => boolean
    try {
      catches = catcherFor(tool, subject)
    } catch (error) {
      // It may hide what a rule forbids.
      if (error instanceof TooNested) return { ruling: 'deny', why: error.message }
      throw error
    }
    const denials = this.#deny.filter(catches).map((rule) => forbiddenBy(rule, 'deny'))
    const objection = combined([...this.#offLimits(subject), ...denials])
    if (objection) return { ruling: 'deny', ...objection }
    const asks = seen?.size ? catcherFor(tool, this.#withoutSeen(subject, seen)) : catches
    if (!this.#ask.some(asks) && this.#allows(tool, subject)) return { ruling: 'allow' }
    const like = narrowestRule(tool, subject)
    if (like && grants.includes(like)) return { ruling: 'allow' }
    if (subject.kind !== 'command') return { ruling: 'ask', like }
    const asked = this.#asked(tool, subject, this.#ask.filter(asks))
    return isGranted(asked, grants)
      ? { ruling: 'allow' }
      : { ruling: 'ask', like: grantFor(asked, grants) ?? like }
  }

  isAlwaysAllowed(tool: string): boolean {
    return this.#rulesOf(tool)?.byDefault === 'always'
  }

  /** Whether the folder's own instructions may be read, as the model could with nobody asked. */
  mayRead(paths: string[]): boolean {
    const subject: Subject = { kind: 'files', named: paths, reads: paths }
    return (
      !paths.some(this.isHidden) &&
      this.#readers().every((tool) => this.judge(tool, subject).ruling === 'allow')
    )
  }

  /** Whether the task lets this call repeat without tripping a breaker. */
  isPolling(tool: string, subject: Subject): boolean {
    const rules = this.#polling.filter((rule) => namesTool(rule, tool))
    return (
      this.#rulesOf(tool)?.polls ||
      rules.some(({ pattern }) => !pattern) ||
      (subject.kind === 'command' &&
        rules.some(({ pattern = '' }) => fitsWildcard(pattern, subject.command.trim()))) ||
      (rules.length > 0 && fitsPatterns(rules, subject, this.isReadOnly))
    )
  }

  /** Why these paths may not be changed, or lose what they hold. */
  objectionTo(paths: readonly string[]): Objection | undefined {
    const byRules = (list: PathRule[], key: 'deny' | 'ask', path: string): Objection[] =>
      list
        .filter((rule) => rule.governs.includes('removes') && rule.covers(path))
        .map((rule) => forbiddenBy(rule, key))
    return combined(
      outermost(paths).flatMap((path) => [
        ...(this.#boundary.objectionsTo?.(path, true) ?? []),
        ...byRules(this.#deny, 'deny', path),
        ...byRules(this.#ask, 'ask', path),
      ]),
    )
  }

  remedyForLoss(path: string): Objection['remedy'] {
    return combined(this.#boundary.objectionsTo?.(path, true) ?? [])?.remedy
  }

  /** What the model could do in place of a call that asked, as sentences. */
  alternativesTo(tool: string, subject: Subject, grants: readonly string[]): string[] {
    const rules = this.#allow.flatMap((rule) => (namesTool(rule, tool) && rule.pattern ? [rule.pattern] : []))
    const bare = (subject.kind === 'command' ? parseCommand(subject.command).parts : [])
      .slice(0, MAX_SUGGESTED)
      .find(({ bare: command }) => this.judge(tool, { kind: 'command', command }, grants).ruling === 'allow')
    const patterns = clip(rules.map((pattern) => `\`${pattern}\``).join(', '), 600)
    return [
      ...(bare ? [`\`${clip(bare.bare, 200)}\` by itself needs no approval.`] : []),
      ...(patterns ? [`${tool} is allowed for: ${patterns}.`] : []),
    ]
  }

  #offLimits(subject: Subject): Objection[] {
    if (subject.kind !== 'files' && subject.kind !== 'request') return []
    const { reads = [], writes = [], removes = [] } = subject
    const { isPrivate, isProtected, objectionsTo, objectionToPlanting } = this.#boundary
    const own = [...reads, ...removes, ...writes].find(isPrivate)
    if (own) return [{ why: `${clip(own, 200)} is Nightdesk's own data, and is no part of the job.` }]
    const lost = new Set(removes.filter(this.isAppendOnly))
    const kept = [...removes, ...writes].filter(
      (path) => isProtected(path) || this.isPutBack(path) || lost.has(path),
    )
    return [
      ...outermost(kept).flatMap(
        (path) => objectionsTo?.(path, lost.has(path)) ?? [{ why: `${clip(path, 200)} is protected.` }],
      ),
      ...writes.flatMap((path) => objectionToPlanting?.(path) ?? []),
    ]
  }

  #asked(tool: string, { command, cd }: Subject & { kind: 'command' }, askRules: PathRule[]): AskedCommand {
    const rules = this.#allow.filter((rule) => namesTool(rule, tool))
    return {
      tool,
      links: linksOf(parseCommand(command), { cd, isProtected: this.isReadOnly }) ?? [],
      allows: (link) => rules.some(({ pattern }) => !pattern || fitsLink(pattern, link)),
      askRules: askRules.map((rule) => (part) => catcherFor(tool, { kind: 'command', command: part })(rule)),
    }
  }

  #allows(tool: string, subject: Subject): boolean {
    const rules = this.#allow.filter((rule) => namesTool(rule, tool))
    const isAllowedWhole =
      rules.some(({ pattern }) => !pattern) ||
      (this.#rulesOf(tool)?.byDefault ?? 'ask') !== 'ask' ||
      (subject.kind === 'request' && READ_METHODS.has(subject.method))
    const mayHideExceptions =
      subject.kind === 'command' &&
      isObscure(subject.command) &&
      [...this.#deny, ...this.#ask].some((rule) => namesTool(rule, tool))
    return (isAllowedWhole && !mayHideExceptions) || fitsPatterns(rules, subject, this.isReadOnly)
  }

  #rulesOf(tool: string): ToolRules | undefined {
    return this.#boundary.tools.find(({ name }) => name === tool)
  }

  #readers(): string[] {
    return this.#boundary.tools.flatMap(({ name, governs }) => (governs?.includes('reads') ? [name] : []))
  }

  /** A move asks because it would uncover the file. Once a person has let the model read it, nothing is left to uncover. */
  #withoutSeen(subject: Subject, seen: ReadonlySet<string>): Subject {
    if (subject.kind !== 'files' || !subject.isMove) return subject
    const isSeen = (path: string): boolean =>
      this.#readers().some((tool) => seen.has(narrowestRule(tool, { kind: 'files', named: [path] }) ?? ''))
    return { ...subject, reads: subject.reads?.filter((path) => !isSeen(path)) }
  }
}

function isObscure(text: string): boolean {
  const command = parseCommand(text)
  return command.isObscure && !linksOf(command)
}

/** Whether the rules' patterns between them cover all that the call does. */
function fitsPatterns(rules: PathRule[], subject: Subject, isProtected: PathTest): boolean {
  const patterns = rules.flatMap(({ pattern }) => pattern ?? [])
  switch (subject.kind) {
    case 'files':
      return subject.named.every((path) => rules.some((rule) => rule.matches(path)))
    case 'request':
      return patterns.some((pattern) => allowsRequest(pattern, subject))
    case 'command':
      return isAllowedBy(patterns, parseCommand(subject.command), { cd: subject.cd, isProtected })
    default:
      return false
  }
}

/** Whether a deny or ask rule applies to the call. */
function catcherFor(tool: string, subject: Subject): (rule: PathRule) => boolean {
  const readings = subject.kind === 'command' ? readingsOf(parseCommand(subject.command)) : []
  const usesFileOf = (rule: PathRule, files: FileUse): boolean =>
    USES.some((use) => rule.governs.includes(use) && files[use]?.some(rule.covers))
  const names = [tool, ('standsFor' in subject && subject.standsFor) || tool].flat()

  return (rule) => {
    const { pattern } = rule
    if (!pattern) return names.some((name) => namesTool(rule, name))
    const isOwn = namesTool(rule, tool)
    switch (subject.kind) {
      case 'files':
        return (
          usesFileOf(rule, subject) ||
          (isOwn && [...subject.named, ...(subject.writes ?? [])].some(rule.covers))
        )
      case 'request':
        return usesFileOf(rule, subject) || (isOwn && catchesRequest(pattern, subject))
      case 'command':
        return (
          isOwn &&
          readings.some((reading) => fitsWildcard(pattern, reading) || fitsWildcard(pattern, `${reading} `))
        )
      default:
        return false
    }
  }
}
