import { StringDecoder } from 'node:string_decoder'

/** How long an unfinished escape is held back, waiting for its end. */
const MAX_ESCAPE_LENGTH = 4096
/* oxlint-disable no-control-regex -- control characters are what these look for */
const ESCAPE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])/g
const UNFINISHED = /(?:\x1b(?:\[[0-?]*[ -/]*|[\]P^_][^\x07\x1b\n]*\x1b?|[ -/]*)|\r)$/
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g
/* oxlint-enable no-control-regex */

/** Turns a program's output into plain text, wherever its chunks happen to be cut. */
export class TerminalText {
  readonly #decoder = new StringDecoder('utf8')
  #held = ''

  write(chunk: Buffer): string {
    const text = this.#held + this.#decoder.write(chunk)
    this.#held = UNFINISHED.exec(text.slice(-MAX_ESCAPE_LENGTH))?.[0] ?? ''
    return plain(text.slice(0, text.length - this.#held.length))
  }

  end(): string {
    return plain(this.#held + this.#decoder.end())
  }
}

function plain(text: string): string {
  return text.replace(ESCAPE, '').replace(/\r\n?/g, '\n').replace(CONTROL, '')
}
