// Page numbers, sizes and the like are Nightdesk's own digits. Left in, a long file would be a source for any number.
import { withoutFileDetails } from '../../shared/text/file-details.ts'
import { withoutSheetLabels } from './sheet-labels.ts'

const MARKS = new RegExp(
  [
    String.raw`^\[(?:Page \d|Lines? \d|Slide \d|More follow|Nothing at offset|Not searched|[\d,]+ characters)[^\]\n]*\]`,
    String.raw`: (?:PDF|\w+, \d+ × \d+ pixels), [^\]\n]*\]$`,
    // The fence's tag is random.
    String.raw`(?<=</?untrusted-)\w+`,
  ].join('|'),
  'gm',
)

export const withoutOwnMarks = (text: string): string =>
  withoutSheetLabels(withoutFileDetails(text)).replace(MARKS, '')
