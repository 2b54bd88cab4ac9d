import { Exact } from './Exact.tsx'

export function ForItem({ item }: { item: string }) {
  return (
    <p className="prose">
      For the item{' '}
      <code>
        <Exact>{item}</Exact>
      </code>
    </p>
  )
}
