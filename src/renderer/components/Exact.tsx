import { INVISIBLE, showInvisible } from '../../shared/format.ts'

const INVISIBLE_RUN = new RegExp(`((?:${INVISIBLE.source}){1,100})`, 'u')

/** Past this many, invisible characters are still spelled out but no longer highlighted. */
const MOST_HIGHLIGHTS = 500

/** Text with nothing hidden: invisible and direction-changing characters appear by their code points. */
export function Exact({ children }: { children: string }) {
  const parts = children.split(INVISIBLE_RUN)
  if (parts.length > MOST_HIGHLIGHTS * 2) return showInvisible(children)
  return parts.map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <mark key={index} className="invisible">
        {showInvisible(part)}
      </mark>
    ),
  )
}

export function ExactBlock({ children }: { children: string }) {
  return (
    <pre className="well" tabIndex={0}>
      <Exact>{children}</Exact>
    </pre>
  )
}
