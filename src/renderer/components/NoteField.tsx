import { MAX_NOTE_LENGTH } from '../../shared/api/method.ts'
import { formatCount } from '../../shared/text/format.ts'
import { Field, type FieldProps } from './Field.tsx'

export function NoteField(props: Pick<FieldProps, 'value' | 'onChange' | 'hint'>) {
  const tooLong = `can have at most ${formatCount(MAX_NOTE_LENGTH)} characters`
  const problem = props.value.length > MAX_NOTE_LENGTH ? tooLong : undefined
  return <Field {...props} label="Note for the model" rows={3} problem={problem} first />
}
