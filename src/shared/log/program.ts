import type { BodyOf } from './events.ts'

/** The tools on offer that only the program which started the run can call. A reload takes them away. */
export const programToolsOf = ({ program, tools }: BodyOf<'run.started'>): string[] =>
  program?.tools.filter((own) => tools.some(({ name }) => name === own)) ?? []
