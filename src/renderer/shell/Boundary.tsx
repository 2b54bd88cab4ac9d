import { Component, type ReactNode } from 'react'
import { messageOf } from '../../shared/text/errors.ts'
import { Pending } from '../components/states.tsx'

/** Keeps a fault in one screen from taking the rest of the console with it. */
export class Boundary extends Component<{ children: ReactNode }, { error?: string }> {
  override state: { error?: string } = {}

  static getDerivedStateFromError(error: unknown): { error: string } {
    return { error: messageOf(error) }
  }

  override render(): ReactNode {
    const { error } = this.state
    return error ? (
      <Pending error={error} retry={() => this.setState({ error: undefined })} />
    ) : (
      this.props.children
    )
  }
}
