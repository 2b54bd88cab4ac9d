// The most tokens that a guest's request can come to. No token is shorter than a byte, and what a recent
// request shares with this one has been counted by the provider, so only the rest is taken at that worst.
import { hash } from 'node:crypto'
import { PICTURE_TOKENS, fixedBoundOf, tokenBound } from '../../shared/log/context.ts'
import { type ReplyBlock, type Usage, inputTokensOf } from '../../shared/log/messages.ts'
import { type GuestRequest, type Part, unpriced } from './dialect.ts'

const REMEMBERED = 8
const OVERHEAD = fixedBoundOf({ system: '', tools: [] })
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
    const weighed = parts.map((part) => {
      const text = JSON.stringify(withoutMark(part.value))
      // A deferred tool is billed only from the request on that loads it.
      const digest = text.includes('"defer_loading":true') ? undefined : hash('sha1', text)
      return { digest, tokens: this.#weigh(part, window) }
    })
    const beyond = ({ digests, tokens: known }: Omit<Counted, 'model'>): number => {
      const left = new Map(digests)
      return weighed.reduce((sum, { digest = '', tokens }) => {
        const count = left.get(digest) ?? 0
        left.set(digest, count - 1)
        return count > 0 ? sum : sum + tokens
      }, known)
    }
    // However many there are, they share one window.
    const withDocuments = window && parts.some(({ kind }) => kind === 'document') ? window : Infinity
    const earlier = this.#counted.filter((one) => one.model === model)
    return {
      tokens: Math.min(...[{ digests: new Map(), tokens: OVERHEAD }, ...earlier].map(beyond), withDocuments),
      learn: (usage, content) => {
        const digests = new Map<string, number>()
        for (const { digest } of weighed) if (digest) digests.set(digest, (digests.get(digest) ?? 0) + 1)
        if (!mayBeTrimmed) this.#counted.unshift({ model, digests, tokens: inputTokensOf(usage) })
        this.#counted.splice(REMEMBERED)
        for (const { native } of content.filter(({ type }) => type === 'thinking'))
          for (const signature of SIGNATURES.map((key) => native?.[key]))
            if (typeof signature === 'string') this.#hidden.set(hash('sha1', signature), usage.output)
      },
    }
  }

  #weigh({ value, kind, signature }: Part, window?: number): number {
    if (kind === 'picture') return PICTURE_TOKENS
    if (kind === 'document') {
      if (!window) throw unpriced('a document for a model whose window is not known')
      return window
    }
    return tokenBound(value) + (signature ? (this.#hidden.get(hash('sha1', signature)) ?? 0) : 0)
  }
}
