import pLimit, { type LimitFunction } from 'p-limit'

/** Returns what does work one piece at a time for each key, in the order that it was asked for. */
export function turnsByKey() {
  const queues = new Map<string, { inTurn: LimitFunction; waiting: number }>()
  const inTurn = <Value>(key: string, work: () => Promise<Value>): Promise<Value> => {
    const queue = queues.get(key) ?? { inTurn: pLimit(1), waiting: 0 }
    queues.set(key, queue)
    queue.waiting += 1
    return queue.inTurn(work).finally(() => --queue.waiting === 0 && queues.delete(key))
  }
  return Object.assign(inTurn, { isBusy: (key: string): boolean => queues.has(key) })
}
