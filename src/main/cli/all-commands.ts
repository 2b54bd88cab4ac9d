import type { Command } from 'commander'
import { addEvalCommands } from './eval-commands.ts'
import { addFileCommands } from './file-commands.ts'
import { addItemCommands } from './item-commands.ts'
import { addMachineCommands } from './machine-commands.ts'
import { addRecordCommands } from './record-commands.ts'
import { addRunCommands } from './run-commands.ts'
import { addServiceCommands } from './service-commands.ts'
import { addTaskCommands } from './task-commands.ts'

/** In the order of --help and of the manual's reference. */
export function addCommands(program: Command): void {
  addRunCommands(program)
  addFileCommands(program)
  addItemCommands(program)
  addRecordCommands(program)
  addTaskCommands(program)
  addEvalCommands(program)
  addMachineCommands(program)
  addServiceCommands(program)
}
