import type { Command } from 'commander';

export function addDrillCommands(program: Command): void {
  program.command('drill');
}
