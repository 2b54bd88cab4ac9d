// service.env, the one way to hand variables to the service. Nightdesk never writes it.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseEnv } from 'node:util'
import { Refusal, codeOf, orProblem } from '../../shared/text/errors.ts'
import { causeOf } from '../workspace/files.ts'
import { decodeText } from '../workspace/text.ts'

export const variablesFile = (home: string): string => join(home, 'service.env')

/** `path` is the service's own PATH, which stands for `$PATH` in the file's. */
export function readVariables(home: string, path: string): NodeJS.ProcessEnv {
  const file = variablesFile(home)
  try {
    const { NIGHTDESK_HOME: _fixed, ...variables } = parseEnv(decodeText(readFileSync(file))?.text ?? '')
    if (variables.PATH) variables.PATH = variables.PATH.replaceAll(/\$PATH\b|\$\{PATH\}|%PATH%/g, () => path)
    return variables
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return {}
    throw new Refusal(`The service cannot read ${file}: ${causeOf(error)}.`)
  }
}

/** Returns the function that makes this process's environment `own`, with the file as it is then on top. */
export function followVariables(
  home: string,
  own: NodeJS.ProcessEnv,
  report: (why: string) => void,
): () => void {
  let applied: string[] = []
  return () => {
    const { value: variables, problem } = orProblem(() => readVariables(home, own.PATH ?? ''))
    if (!variables) return report(problem ?? '')
    for (const name of new Set([...applied, ...Object.keys(variables)])) {
      const value = variables[name] ?? own[name]
      if (value === undefined) delete process.env[name]
      else process.env[name] = value
    }
    applied = Object.keys(variables)
  }
}

export const namesSetIn = (variables: NodeJS.ProcessEnv): string[] =>
  Object.keys(variables).filter((name) => variables[name]?.trim())
