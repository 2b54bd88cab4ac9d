// Tells a command that never got as far as testing anything from one that failed.
import { clip } from '../../../shared/text/format.ts'

const MAX_CAUSE = 300
/** The shell's codes for a program that it cannot run, or cannot find. */
const NOT_RUN = /^The command ended with exit code 12[67]\.$/
const SHELL_SAYS = /not found|no such file|permission denied|cannot execute|is a directory|bad interpreter/i

/** What programs say when the thing that they were told to run is not there. */
const NOTHING_TO_RUN = [
  /^The command could not start/,
  /^npm (error|ERR!) ([Mm]issing script|enoent .*package\.json)/,
  /ERR_PNPM_NO_(SCRIPT|IMPORTER_MANIFEST)|^error (Command ".+" not found|Couldn't find a package\.json)/,
  /^Could not find '.+'$/,
  /^\S*python[\d.]*: (can't open file|No module named)/,
  /^ERROR: file or directory not found/,
  /^g?make: \*\*\* No (rule to make target '[^']+'\.|targets specified)/,
  /^\w*sh: (\d+: (cannot open|Can't open)|(line )?\d+: cd: )/,
  /^go: .*go\.mod file not found|does not contain main module/,
]
/** Node names no importer for the script that it was started on. */
const NO_SCRIPT = /^Error: Cannot find module '\/.+'$(?!\nRequire stack)/m
/** A package. A test that imports a missing file of the project has started, and fails as it should. */
const NO_PACKAGE = /(?:Cannot find (?:module|package)|No module named) '([^./'][^']*)'/

/** The line that says why, if it could not. A module that the prompt names is the agent's to write. */
export function whyItCannotStart(output: string, prompt: string): string | undefined {
  const lines = output.trimEnd().split(/\r?\n/)
  const last = lines.at(-1) ?? ''
  const named = new Set(prompt.split(/[^\w@-]+/))
  const lacksPackage = (line: string): boolean => {
    const name = NO_PACKAGE.exec(line)?.[1]
    return name !== undefined && !named.has(name.split(/[./]/).at(-1) ?? '')
  }
  const cause = NOT_RUN.test(last)
    ? (lines.findLast((line) => SHELL_SAYS.test(line)) ?? last)
    : (NO_SCRIPT.exec(output)?.[0] ??
      lines.find((line) => NOTHING_TO_RUN.some((sign) => sign.test(line)) || lacksPackage(line)))
  return cause && clip(cause.trim(), MAX_CAUSE)
}
