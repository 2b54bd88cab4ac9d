import type { LucideIcon } from 'lucide-react'
import type { ComponentProps } from 'react'
import type { Tone } from './Badge.tsx'

export interface ButtonProps extends ComponentProps<'button'> {
  tone?: Tone
  /** The one that a screen or a dialog advises. */
  primary?: boolean
}

export function Button({ tone, primary, className, ...rest }: ButtonProps) {
  const classes = ['button', primary && 'primary', className].filter(Boolean).join(' ')
  return <button type="button" className={classes} data-tone={tone} {...rest} />
}

export function IconButton({ label, Icon, ...rest }: ButtonProps & { label: string; Icon: LucideIcon }) {
  return (
    <Button className="icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </Button>
  )
}
