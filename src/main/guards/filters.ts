// Programs that, with these options, can read only their input and write only their output.
// Whatever is not listed is taken to name a file or a program.

interface Filter {
  /** The letters of the options that stand alone, take a number, and take any text. */
  flags: string
  counts?: string
  texts?: string
  /** Long options, whole. */
  long?: RegExp
  /** How many operands are no file. Where `-e` gives the first, the operands are all files. */
  operands?: number
  /** What those operands, and `-e`, must look like. */
  script?: RegExp
}

/** Seds differ on whether a `/` inside brackets ends an expression, so none may be there. */
const SED_TEXT = String.raw`(?:[^/\\[\n]|\\.|\[\^?[^\]/\\[\n^][^\]/\\[\n]*\])*`
const SED_ADDRESS = String.raw`(?:\d+|\$|/${SED_TEXT}/)`
const SED_COMMAND = String.raw` *(?:${SED_ADDRESS}(?:,(?:${SED_ADDRESS}|\+\d+))?!? ?)?(?:[pdq]|s/${SED_TEXT}/${SED_TEXT}/[gpI\d]*)`

const ENDS: Filter = { flags: 'qv0123456789', counts: 'nc', long: /^--(lines|bytes)=[+-]?\d+$/ }
const GREP: Filter = {
  flags: 'EFGPabchHiInoqsvwxz0123456789',
  counts: 'ABCm',
  texts: 'e',
  long: /^--(colou?r(=\w+)?|ignore-case|invert-match|line-(number|buffered)|count|only-matching|quiet|text|(extended|perl|word)-regexp|fixed-strings|(max-count|((after|before)-)?context)=\d+)$/,
  operands: 1,
}
const FILTERS = new Map<string, Filter>(
  Object.entries({
    head: ENDS,
    tail: ENDS,
    grep: GREP,
    egrep: GREP,
    fgrep: GREP,
    wc: { flags: 'clmwL', long: /^--(lines|words|chars|bytes)$/ },
    sort: { flags: 'bdfghMnrsuV', texts: 'kt', long: /^--(reverse|unique|numeric-sort|ignore-case)$/ },
    uniq: { flags: 'cdiu', counts: 'fsw', long: /^--(count|repeated|unique|ignore-case)$/ },
    cut: { flags: 's', texts: 'bcdf', long: /^--(complement|(characters|delimiter|fields)=.+)$/ },
    tr: { flags: 'cCds', operands: 2 },
    cat: { flags: 'AbeEnstTv' },
    nl: { flags: '', counts: 'vw', texts: 'bns' },
    tac: { flags: '' },
    rev: { flags: '' },
    fold: { flags: 's', counts: 'w' },
    column: { flags: 't', texts: 's' },
    sed: {
      flags: 'nEr',
      texts: 'e',
      long: /^--(quiet|silent)$/,
      operands: 1,
      script: new RegExp(`^${SED_COMMAND}(?:;${SED_COMMAND})*;?$`),
    },
  }),
)
const MAX_WORD_LENGTH = 1000

/** `words` are as the program gets them: no quotes, and nothing left for the shell to expand. */
export function isFilter([program = '', ...args]: string[]): boolean {
  const filter = FILTERS.get(program)
  if (!filter || args.some(({ length }) => length > MAX_WORD_LENGTH)) return false
  const { flags, counts = '', texts = '', long, script } = filter
  const operands: string[] = []
  const expressions: string[] = []
  for (let word = args.shift(); word !== undefined; word = args.shift()) {
    if (word === '--' && operands.length === 0) operands.push(...args.splice(0))
    else if (!/^-./s.test(word)) operands.push(word)
    else if (word.startsWith('--')) {
      if (!long?.test(word)) return false
    } else {
      const at = word.split('').findIndex((letter, index) => index > 0 && !flags.includes(letter))
      if (at < 0) continue
      const [letter, value] = [word.charAt(at), word.slice(at + 1) || (args.shift() ?? '')]
      if (!texts.includes(letter) && !(counts.includes(letter) && /^[+-]?\d+[kKM]?$/.test(value)))
        return false
      if (letter === 'e') expressions.push(value)
    }
  }
  return (
    operands.length <= (expressions.length > 0 ? 0 : (filter.operands ?? 0)) &&
    [...operands, ...expressions].every((text) => script?.test(text) ?? true)
  )
}
