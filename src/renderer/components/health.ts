import { Check, TriangleAlert, X } from 'lucide-react'

export const HEALTH_LOOKS = {
  ok: { tone: 'green', word: 'Ready', Icon: Check },
  warning: { tone: 'amber', word: 'Warning', Icon: TriangleAlert },
  failed: { tone: 'red', word: 'Failed', Icon: X },
}
