import {
  CalendarClock,
  FlaskConical,
  History,
  Inbox,
  LayoutDashboard,
  Plus,
  Settings,
  Sunrise,
} from 'lucide-react'
import { SCREENS } from '../../shared/api/screens.ts'

const ICONS = {
  '': LayoutDashboard,
  approvals: Inbox,
  report: Sunrise,
  runs: History,
  tasks: CalendarClock,
  new: Plus,
  evals: FlaskConical,
  settings: Settings,
}

export const PLACES = SCREENS.map((place) => ({ ...place, Icon: ICONS[place.screen] }))
