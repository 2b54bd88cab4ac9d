// A part of a picture or page. It is given in percent, since a model sees a large picture at another size than its own.
import { z } from 'zod'

const ORDER = '[left, top, right, bottom]'

export const regionSchema = z.tuple([z.number(), z.number(), z.number(), z.number()])
export type Region = z.output<typeof regionSchema>

export const WHOLE: Region = [0, 0, 100, 100]

function faultOf(edges: number[]): string | undefined {
  const region = regionSchema.safeParse(edges).data
  if (!region) return `must be four numbers: ${ORDER}`
  const [left, top, right, bottom] = region
  if (edges.some((edge) => edge < 0 || edge > 100)) return 'must be percentages from 0 to 100, not pixels'
  if (right <= left || bottom <= top) return `must be ${ORDER}, with right over left and bottom over top`
  return edges.every((edge) => edge <= 1) ? 'must be percentages from 0 to 100, not fractions' : undefined
}

/** Some models fill every field, with nothing or everything for none. */
const isNone = (edges: number[]): boolean =>
  edges.every((edge) => edge === 0) || edges.join() === WHOLE.join()

export const regionInput = z
  .array(z.number())
  .superRefine((edges, context) => {
    const message = isNone(edges) ? undefined : faultOf(edges)
    if (message) context.addIssue({ code: 'custom', message })
  })
  .transform((edges) => (isNone(edges) ? undefined : regionSchema.parse(edges)))
  .optional()
  .describe(`Zoom in on a picture or page: ${ORDER}, in %.`)
