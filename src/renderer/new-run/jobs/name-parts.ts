// A name as the fields in it and what stands between them, and the template that the task file holds.
import { FIELD_PLACEHOLDER } from '../../../shared/task/fields.ts'

export const SEPARATORS = { _: 'Underscore', '-': 'Hyphen', ' ': 'Space' }

export interface NameParts {
  fields: string[]
  separator: string
}

export const templateOf = ({ fields, separator }: NameParts): string | undefined =>
  fields.map((field) => `{${field}}`).join(separator) || undefined

/** Undefined for a template with words of its own, such as `{weight}kg`. */
export function partsOf(template: string): NameParts | undefined {
  const fields = [...template.matchAll(FIELD_PLACEHOLDER)].map(([, field = '']) => field)
  return Object.keys(SEPARATORS)
    .map((separator) => ({ fields, separator }))
    .find((parts) => (templateOf(parts) ?? '') === template)
}
