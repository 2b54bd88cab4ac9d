// The answers in an OpenDocument form.
import { box, EMPTY_FIELD, labelled } from '../marked-text.ts'
import { childrenOf, type XmlElement } from '../xml.ts'

const choice = (text = '') => (text.trim() === '' ? EMPTY_FIELD : labelled('choice', text))

/** A field that came from Word. */
export function fieldAnswer(field: XmlElement): string {
  const valuesOf = (name: string) =>
    field.children
      .filter(({ attributes }) => attributes.name === name)
      .map(({ attributes }) => attributes.value)
  const { type = '' } = field.attributes
  if (type.endsWith('FORMCHECKBOX')) return box(valuesOf('Checkbox_Checked')[0] === 'true')
  if (!type.endsWith('FORMDROPDOWN')) return ''
  return choice(valuesOf('Dropdown_ListEntry')[Number(valuesOf('Dropdown_Selected')[0] ?? 0)])
}

/** A control that is drawn on the page. */
export function controlAnswer(control: XmlElement): string {
  const { name, attributes } = control
  const { label = '' } = attributes
  if (name === 'checkbox') return `${box(attributes['current-state'] === 'checked')} ${label}`
  if (name === 'radio') return `${box(attributes['current-selected'] === 'true')} ${label}`
  if (name === 'listbox') {
    const chosen = childrenOf(control, 'option').filter(
      (option) => option.attributes['current-selected'] === 'true',
    )
    return choice(chosen.map((option) => option.attributes.label).join(', '))
  }
  return label || attributes['current-value'] || attributes.value || EMPTY_FIELD
}
