import { useEffect, useEffectEvent } from 'react'

/** The key that goes with a letter in a shortcut. */
export const COMMAND = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'

export const isDialogOpen = (): boolean => document.querySelector('[role=dialog]') !== null

export function useWindowEvent<Type extends keyof WindowEventMap>(
  type: Type,
  act: (event: WindowEventMap[Type]) => void,
): void {
  const onEvent = useEffectEvent(act)
  useEffect(() => {
    const listener = (event: WindowEventMap[Type]): void => onEvent(event)
    addEventListener(type, listener)
    return () => removeEventListener(type, listener)
  }, [type])
}
