import { type AstExpression, parse, type Token, tokenize } from '@borgar/fx/xlsx'

/** Null is an argument that was left out. */
export type Node = AstExpression | null

/** A function's or a variable's name without the prefixes that a file gives it. */
export const bare = (name: string): string => name.replace(/^(_xl(fn|ws|pm)\.)+/i, '')

/** Throws a SyntaxError. */
export function parseFormula(formula: string): AstExpression {
  const tokens = tokenize(formula).map((token) =>
    token.type === 'func' ? { ...token, value: bare(token.value).toUpperCase() } : token,
  )
  return parse(formula.includes('!#REF!') ? withoutLostSheets(tokens) : tokens)
}

/** Excel writes `Sheet1!#REF!` for cells that were deleted, which the parser does not take. */
const withoutLostSheets = (tokens: Token[]): Token[] =>
  tokens.filter(
    (_, at) => ![at, at + 1].some((i) => tokens[i]?.value === '!' && tokens[i + 1]?.value === '#REF!'),
  )

export function childrenOf(node: Node): Node[] {
  switch (node?.type) {
    case 'UnaryExpression':
    case 'BinaryExpression':
      return node.arguments
    case 'CallExpression':
      return node.callee.type === 'Identifier' ? node.arguments : [calledBy(node.callee), ...node.arguments]
    case 'LetExpression':
      return [...node.declarations.map(({ init }) => init), node.body]
    case 'LambdaExpression':
      return [node.body]
    default:
      return []
  }
}

// oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the parser's types omit LAMBDA(x,x)(1)
const calledBy = (callee: unknown): Node => callee as Node

export function* nodesIn(node: Node): Generator<AstExpression> {
  if (node) yield node
  for (const child of childrenOf(node)) yield* nodesIn(child)
}
