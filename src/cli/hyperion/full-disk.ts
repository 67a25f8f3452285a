// What `rollback` does about a file that has filled the disk.
import { relative } from 'node:path'
import { openRepository } from '../../git/repository/repository.js'
import {
  deleteUnsaved,
  findRunaway,
  isDiskFull,
  type Runaway,
} from '../../hyperion/runaway-file.js'
import { CommandError, toCommandError } from '../../system/errors.js'
import { worktreePathOf } from '../../system/path-argument.js'
import { shellWord } from '../../system/shell-word.js'
import { pathText } from '../../system/tree-path.js'
import type { Context, Outcome } from '../command.js'
import { byteSize } from './outcomes.js'

export const deleteUnsavedOption = {
  'delete-unsaved': {
    type: 'string',
    describe: 'First delete this file for good, without saving it, to make room on a full disk',
    conflicts: 'dry-run',
  },
} as const

/** A full disk also shows as these, where SQLite cannot make or extend its side files. */
const MAY_MEAN_FULL = ['io_error', 'no_access']

/** Runs `rollBack`. If the disk is full, offers to delete the file that has most likely filled it. */
export async function withRoomOnDisk(
  context: Context,
  { 'delete-unsaved': named }: { 'delete-unsaved'?: string },
  rollBack: () => Promise<Outcome>,
): Promise<Outcome> {
  const { root } = openRepository(context)
  const offer = (runaway: Runaway): string => {
    const word = shellWord(relative(context.cwd, `${root}/${pathText(runaway.path)}`))
    return `to delete ${nameOf(runaway)} for good, without saving it, run the command again with --delete-unsaved=${word}`
  }
  const notes: string[] = []
  if (named !== undefined) {
    deleteUnsaved(root, worktreePathOf(root, context.cwd, named))
    notes.push(`deleted '${named}' without saving it`)
  }
  try {
    const outcome = await rollBack()
    const runaway = isDiskFull(root) ? findRunaway(root) : undefined
    const offered = runaway ? [`warning: the disk is full; ${offer(runaway)}`] : []
    return { ...outcome, notes: [...notes, ...(outcome.notes ?? []), ...offered] }
  } catch (error) {
    const { code, message } = toCommandError(error)
    const isFull = code === 'disk_full' || (MAY_MEAN_FULL.includes(code) && isDiskFull(root))
    const runaway = isFull ? findRunaway(root) : undefined
    if (!runaway) throw error
    throw new CommandError('disk_full', `there is no room on the disk to roll back: ${message}`, {
      next: `free some space; or ${offer(runaway)}`,
      data: { path: pathText(runaway.path), size: runaway.size },
      cause: error,
    })
  }
}

function nameOf({ path, size }: Runaway): string {
  return `'${pathText(path)}' (${byteSize(size)})`
}
