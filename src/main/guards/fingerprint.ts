// What makes two calls "the same": the tool, its input and its result, without what differs on every try.
import { isRecord } from '../../shared/task/schema-parts.ts'
import { withoutComments } from './command-sense.ts'

const TIME = String.raw`\d{1,2}:\d\d:\d\d(?:[.,]\d{1,9})?`
const ZONE = String.raw`(?: ?(?:Z|[AP]M|UTC|GMT|[+-]\d\d:?\d\d))*`
const UNIT = '(?:[nµμum]s|msecs?|milliseconds?|s|secs?|seconds?|m|mins?|minutes?)'
const ID_KEY = String.raw`(?:req(?:uest)?|trace|correlation|incident|(?<![a-z])(?:span|ray))[ _-]?id|cf-ray|traceparent|nonce`
const TIME_KEY = String.raw`duration|elapsed|took|latency|timestamp|uptime|(?:response|exec(?:ution)?|processing|query|server)[ _-]?time`

const VOLATILE = new RegExp(
  [
    String.raw`\b\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?${ZONE}`,
    String.raw`\b\d{8}[T_-]\d{6}Z?`,
    String.raw`\b${TIME}${ZONE}`,
    // Seconds to nanoseconds since 1970, between the years 2020 and 2039.
    String.raw`\b(?:1[6-9]|2[01])\d{8}(?:\d{3}){0,3}(?:\.\d{1,9})?\b`,
    String.raw`\b(?:\d{1,9}(?:[.,]\d{1,12})? ?${UNIT}){1,3}\b`,
    String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b`,
    // Temporary paths, places in memory, ports that the system chose, process ids and seeds.
    String.raw`(?<![\w.~-])(?:/private)?(?:/var)?/(?:tmp|folders)/[^\s'"()]{1,400}`,
    String.raw`\b0x[\da-f]{6,16}\b|(?<=[a-z;])@[\da-f]{6,8}\b`,
    String.raw`(?<=localhost|127\.0\.0\.1|0\.0\.0\.0|::1?\]?|port)[: =]{1,2}[3-6]\d{4}\b`,
    String.raw`\b(?:pid|node|seed)[: =]{1,2}\d{1,20}\b`,
    // Codex labels each piece of a command's output.
    String.raw`\bChunk ID: [\da-f]{6}\b`,
    String.raw`\breq[_-][\da-z]{6,64}\b`,
    String.raw`(?:${ID_KEY})["']?\s{0,3}[:=>]?\s{0,3}["']?[\w+/=.:-]{1,200}`,
    String.raw`(?:${TIME_KEY})(?:[_ -]?(?:in_)?(?:[nmu]?s|sec\w{0,4}|millis))?["']?\s{0,3}[:=>]?\s{0,3}["']?[\d.]{1,30}`,
  ].join('|'),
  'gi',
)
/** Larger JSON is compared as text, since sorting it would hold up the run. */
const MAX_SORTED_LENGTH = 200_000

function canonical(value: unknown): string {
  return JSON.stringify(value, (_key, inner: unknown) =>
    isRecord(inner)
      ? Object.fromEntries(Object.entries(inner).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : inner,
  )
}

/** A result that ends in JSON, such as a response after its status line, gets its keys in order. */
function withKeysSorted(text: string): string {
  const start = text.length <= MAX_SORTED_LENGTH && /[}\]]$/.test(text) ? text.search(/^[{[]/m) : -1
  // Parsing would round long numbers, and make different results equal.
  if (start < 0 || /\d{16}/.test(text)) return text
  try {
    return text.slice(0, start) + canonical(JSON.parse(text.slice(start)))
  } catch {
    return text
  }
}

/** 64 bits from two multiplicative hashes. A collision could only miscount a repeat, so it need not be cryptographic. */
function quickHash(text: string): string {
  let [high, low] = [0x811c9dc5, text.length]
  for (let at = 0; at < text.length; at++) {
    high = Math.imul(high ^ (high >>> 15) ^ text.charCodeAt(at), 0x85ebca6b)
    low = Math.imul(low ^ (low >>> 13) ^ text.charCodeAt(at), 0xc2b2ae35)
  }
  return [high, low].map((half) => (half >>> 0).toString(36).padStart(7, '0')).join('')
}

export interface Happening {
  name: string
  input?: unknown
  result: string
  pictureHashes?: string[]
  /** The paths that it changed. One command may do a new piece of work each time, and print nothing. */
  changed?: string[]
  /** What it took from the files that the run began with. That has an end, so it is news even under a name that is a time. */
  usedUp?: string[]
  /** Paths in it are news, even if it lies among temporary files. */
  folder?: string
  /** For a file that was read: what tells one version of it from another. */
  version?: string
}

/** What a call asks for, without what only says how long to wait or how much to show. */
function gistOf(input: unknown): unknown {
  if (!isRecord(input) || typeof input.command !== 'string') return input
  return { ...input, command: withoutComments(input.command), timeout: undefined }
}

export function fingerprint(happening: Happening): string {
  const { name, input, result, pictureHashes = [], changed = [], usedUp = [], folder, version } = happening
  // Another limit on the same read is news only if it shows a good deal more, or less.
  if (version && isRecord(input) && input.limit !== undefined) {
    const amount = Math.floor(Math.log2(result.length))
    return quickHash([name, canonical({ ...input, limit: undefined }), version, amount].join('\0'))
  }
  const text = [withKeysSorted(result.trimEnd()), ...changed.map((path) => `./${path}`)].join('\0')
  const steady = (folder ? text.replaceAll(folder, '.') : text).replace(VOLATILE, '#')
  return quickHash([name, canonical(gistOf(input)), pictureHashes.join(), steady, ...usedUp].join('\0'))
}
