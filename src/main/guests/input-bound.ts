// The most tokens that a guest's request can come to. No token is shorter than a byte, and what a recent
// request shares with this one has been counted by the provider, so only the rest is taken at that worst.
import { hash } from 'node:crypto'
import { PICTURE_TOKENS, fixedBoundOf, tokenBound } from '../../shared/log/context.ts'
import { type ReplyBlock, type Usage, inputTokensOf } from '../../shared/log/messages.ts'
import { type GuestRequest, type Part, unpriced } from './dialect.ts'

const REMEMBERED = 8
/** A part that is no longer, as most are, stands for itself. */
const DIGEST_LENGTH = 40
const OVERHEAD = fixedBoundOf({ system: '', tools: [] })
const PART_OVERHEAD = tokenBound('') - JSON.stringify('').length
/** Where the protocols keep what stands for thinking. */
const SIGNATURES = ['signature', 'data', 'encrypted_content']

interface Counted {
  model: string
  /** How often it had each part. */
  digests: Map<string, number>
  tokens: number
}

export interface Bound {
  tokens: number
  /** Takes what the provider made of the request, for the bounds of later ones. */
  learn(usage: Usage, content: ReplyBlock[]): void
}

/** A mark for the cache moves with every request, and costs no token. */
function withoutMark(value: unknown): unknown {
  const isMarked = typeof value === 'object' && value !== null && 'cache_control' in value
  return isMarked ? { ...value, cache_control: undefined } : value
}

export class InputBounds {
  readonly #counted: Counted[] = []
  /** The output of each reply that had thinking, by the digest of its signature. */
  readonly #hidden = new Map<string, number>()

  /** Nothing but the model's `window` bounds a document. */
  of({ model, parts, mayBeTrimmed }: GuestRequest, window?: number): Bound {
    const digests = new Map<string, number>()
    const weighed = parts.map((part) => {
      const unmarked = withoutMark(part.value)
      const text = JSON.stringify(unmarked)
      const tokens = this.#weigh(part, unmarked === part.value ? text : JSON.stringify(part.value), window)
      // A deferred tool is billed only from the request on that loads it.
      if (text.includes('"defer_loading":true')) return { digest: '', nth: 1, tokens }
      const digest = text.length > DIGEST_LENGTH ? hash('sha1', text) : text
      const nth = (digests.get(digest) ?? 0) + 1
      digests.set(digest, nth)
      return { digest, nth, tokens }
    })
    const beyond = (known: Omit<Counted, 'model'>): number =>
      weighed.reduce(
        (sum, { digest, nth, tokens }) => (nth > (known.digests.get(digest) ?? 0) ? sum + tokens : sum),
        known.tokens,
      )
    // However many there are, they share one window.
    const withDocuments = window && parts.some(({ kind }) => kind === 'document') ? window : Infinity
    const earlier = this.#counted.filter((one) => one.model === model)
    return {
      tokens: Math.min(...[{ digests: new Map(), tokens: OVERHEAD }, ...earlier].map(beyond), withDocuments),
      learn: (usage, content) => {
        if (!mayBeTrimmed) this.#counted.unshift({ model, digests, tokens: inputTokensOf(usage) })
        this.#counted.splice(REMEMBERED)
        for (const { native } of content.filter(({ type }) => type === 'thinking'))
          for (const signature of SIGNATURES.map((key) => native?.[key]))
            if (typeof signature === 'string') this.#hidden.set(hash('sha1', signature), usage.output)
      },
    }
  }

  #weigh({ kind, signature }: Part, json: string, window?: number): number {
    if (kind === 'picture') return PICTURE_TOKENS
    if (kind === 'document') {
      if (!window) throw unpriced('a document for a model whose window is not known')
      return window
    }
    return (
      Buffer.byteLength(json) +
      PART_OVERHEAD +
      (signature ? (this.#hidden.get(hash('sha1', signature)) ?? 0) : 0)
    )
  }
}
