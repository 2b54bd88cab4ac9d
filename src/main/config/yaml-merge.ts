// Makes a YAML document say something else, while each comment stays with what it was written about.
import { isDeepStrictEqual } from 'node:util'
import { distance } from 'fastest-levenshtein'
import {
  type Document,
  type Node,
  type YAMLMap,
  type YAMLSeq,
  isMap,
  isNode,
  isScalar,
  isSeq,
  visit,
} from 'yaml'
import { isRecord } from '../../shared/task/schema-parts.ts'

const ORPHANS = ' Comments on entries that were removed:'
/** These bound the search for which entry an edited one used to be. */
const MAX_COMPARED = { pairs: 10_000, characters: 300 }

/** `hasComment` says whether the line of the key that ends at this offset has one. */
export function rewrite(document: Document, wanted: unknown, hasComment: (offset: number) => boolean): void {
  visit(document, {
    // Otherwise a change to an anchored value would also change every alias of it.
    Alias: (_key, alias) => commentedAs(alias, document.createNode(alias.toJS(document))),
    // The parser gives the comment above a first entry to the whole list or section.
    Pair(_key, { key, value }) {
      if (!isNode(key) || !(isSeq(value) || isMap(value)) || value.flow || !value.commentBefore) return
      const first = isSeq(value) ? value.items[0] : value.items[0]?.key
      if (!isNode(first)) return
      const lines = value.commentBefore.split('\n')
      value.commentBefore = hasComment(key.range?.[1] ?? 0) ? lines.shift() : undefined
      first.commentBefore = [...lines, first.commentBefore ?? []].flat().join('\n') || undefined
    },
  })
  const before = commentsIn(document)
  document.contents = merged(document, document.contents, wanted)
  const after = new Set(commentsIn(document))
  const orphans = before.filter((line) => !after.has(line))
  if (orphans.length === 0) return
  const heading = document.comment?.includes(ORPHANS) ? [] : ORPHANS
  document.comment = [document.comment ?? [], heading, orphans].flat().join('\n')
}

function commentsIn(document: Document): string[] {
  const lines: string[] = []
  visit(document, {
    Node: (_key, { commentBefore, comment }) =>
      void lines.push(...`${commentBefore ?? ''}\n${comment ?? ''}`.split('\n')),
  })
  return lines.filter((line) => line.trim())
}

function commentedAs<Fresh extends Node>(old: unknown, fresh: Fresh): Fresh {
  if (!isNode(old)) return fresh
  const { comment, commentBefore, spaceBefore } = old
  return Object.assign(fresh, { comment, commentBefore, spaceBefore })
}

const dataOf = (document: Document, node: unknown): unknown => (isNode(node) ? node.toJS(document) : node)

/** The node for `wanted`, made of as much of `node` as still applies. */
export function merged(
  document: Document,
  node: unknown,
  wanted: unknown,
): NonNullable<Document['contents']> {
  if (isScalar(node) && node.value === wanted) return node
  if (isMap(node) && isRecord(wanted)) return mergedMap(document, node, wanted)
  if (isSeq(node) && Array.isArray(wanted)) return mergedList(document, node, wanted)
  // One entry may have been written without its brackets.
  if (isNode(node) && dataOf(document, node) !== null && Array.isArray(wanted))
    return mergedList(document, document.createNode([node]), wanted)
  return commentedAs(node, document.createNode(wanted))
}

function mergedMap(document: Document, map: YAMLMap, wanted: Record<string, unknown>): YAMLMap {
  const byKey = new Map(map.items.map((pair) => [String(pair.key), pair]))
  const gone = new Set(map.items.filter(({ key }) => !Object.hasOwn(wanted, String(key))))
  for (const [key, value] of Object.entries(wanted)) {
    const pair = byKey.get(key)
    const misspelt = pair
      ? undefined
      : [...gone].find(
          (old) => isAlike(String(old.key), key) && isDeepStrictEqual(dataOf(document, old.value), value),
        )
    if (pair) pair.value = merged(document, pair.value, value)
    else if (!misspelt) map.items.push(document.createPair(key, value))
    else {
      misspelt.key = commentedAs(misspelt.key, document.createNode(key))
      gone.delete(misspelt)
    }
  }
  map.items = map.items.filter((pair) => !gone.has(pair))
  return map
}

/** From 0, for the same text, to 1. */
function difference(one: string, other: string): number {
  const [a = '', b = ''] = [one, other].map((text) => text.slice(0, MAX_COMPARED.characters).toLowerCase())
  return distance(a, b) / Math.max(1, a.length, b.length)
}

const isAlike = (one: string, other: string): boolean => difference(one, other) <= 0.5

/** An entry is the old one that is the same; failing that, the most alike; failing that, the one in its place. */
function mergedList(document: Document, list: YAMLSeq, wanted: unknown[]): YAMLSeq {
  const old = list.items.map((item) => dataOf(document, item))
  const sources: (number | undefined)[] = wanted.map(() => undefined)
  const unused = new Set(old.keys())
  function pair(place: number, source: number | undefined): void {
    if (sources[place] === undefined && source !== undefined && unused.delete(source)) sources[place] = source
  }

  for (const [place, value] of wanted.entries())
    pair(
      place,
      [...unused].find((source) => isDeepStrictEqual(old[source], value)),
    )

  const edited = [...wanted.keys()].filter((place) => sources[place] === undefined)
  const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value))
  const candidates = (edited.length * unused.size > MAX_COMPARED.pairs ? [] : edited).flatMap((place) =>
    [...unused].map((source) => ({
      place,
      source,
      by: difference(textOf(old[source]), textOf(wanted[place])),
    })),
  )
  for (const { place, source, by } of candidates.toSorted((a, b) => a.by - b.by))
    if (by <= 0.5) pair(place, source)
  for (const place of edited) pair(place, place === 0 ? 0 : (sources[place - 1] ?? NaN) + 1)

  list.items = wanted.map((value, place) => merged(document, list.items[sources[place] ?? -1], value))
  return list
}
