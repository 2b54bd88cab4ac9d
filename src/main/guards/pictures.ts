/** The API takes 100 pictures and 32 MB in a request, in which a picture is a third larger than on disk. */
export const MAX_PICTURES = 90
export const MAX_PICTURE_BYTES = 20_000_000

/**
 * How many of the newest pictures to keep, if there are too many. It halves them, because every edit of
 * history costs the prompt cache.
 */
export function picturesToKeep(sizes: readonly number[]): number | undefined {
  const bytesOf = (count: number): number =>
    sizes.slice(sizes.length - count).reduce((sum, size) => sum + size, 0)
  if (sizes.length <= MAX_PICTURES && bytesOf(sizes.length) <= MAX_PICTURE_BYTES) return undefined
  let keep = Math.min(sizes.length, MAX_PICTURES / 2)
  while (bytesOf(keep) > MAX_PICTURE_BYTES / 2) keep -= 1
  return keep
}
