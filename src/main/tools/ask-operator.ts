import { z } from 'zod'
import { clip } from '../../shared/text/format.ts'
import { parseRule } from '../guards/rule.ts'
import { ToolFailure } from '../engine/tool.ts'
import { defineTool, plainAction } from './define-tool.ts'

/** Small enough for a phone's screen. */
const MOST = { question: 1000, choices: 6, choice: 100 }

const words = (most: number) => z.string().trim().min(1).max(most)

export const askOperator = defineTool({
  name: 'ask_operator',
  doing: 'put a question to you, and wait for the answer',
  byDefault: 'allow',
  traits: { verb: 'Ask:', done: 'Asked:', subject: ['{question}'], gives: 'answer' },
  // A question can hold a run up all night, so `*` is not enough.
  isOffered: ({ permissions: { allow } }) => allow.some((rule) => parseRule(rule)?.tool === 'ask_operator'),
  description:
    'Ask the operator one question that the files cannot settle, and wait for the answer. They see nothing else, so name the file and say what you found.',
  input: z.strictObject({
    question: words(MOST.question),
    choices: z
      .array(words(MOST.choice))
      .max(MOST.choices)
      .nullish()
      .describe('Likely answers, each complete in itself. The operator may give another'),
  }),
  prepare(input) {
    const text = input.question.toWellFormed()
    const choices = [...new Set(input.choices?.map((choice) => choice.toWellFormed()))]
    const shown = [text, ...choices.map((choice, index) => `#${index + 1} ${choice}`)].join('\n')
    return {
      ...plainAction(`Question: ${clip(text, 120)}`, shown, 'changes nothing', () => {
        throw new ToolFailure('Only a person can answer a question.')
      }),
      question: { text, choices },
    }
  },
})
