// What `rollback` does about a file that has filled the disk.
import { relative } from 'node:path'
import { openRepository } from '../../git/repository/repository.js'
import {
  deleteUnsaved,
  findRunaway,
  isDiskFull,
  type Runaway,
} from '../../hyperion/restore/runaway-file.js'
import { CommandError, toCommandError } from '../../system/errors.js'
import { worktreePathOf } from '../../system/path-argument.js'
import { shellWord } from '../../system/shell-word.js'
import { pathText, type TreePath } from '../../system/tree-path.js'
import type { Context, Outcome } from '../command.js'
import { confirm } from '../confirm.js'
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

interface RoomArguments {
  'delete-unsaved'?: string
  'dry-run'?: boolean
  json: boolean
}

/** Runs `rollBack`. If the disk is full, offers to delete the file that has most likely filled it. */
export async function withRoomOnDisk(
  context: Context,
  args: RoomArguments,
  rollBack: () => Promise<Outcome>,
): Promise<Outcome> {
  const { root } = openRepository(context)
  const withOffer = async (): Promise<Outcome> => {
    const outcome = await rollBack()
    const runaway = isDiskFull(root) ? findRunaway(root) : undefined
    return runaway
      ? withNote(outcome, `the disk is full; ${offer(context, root, runaway)}`)
      : outcome
  }
  const afterDeleting = (path: TreePath) => async (): Promise<Outcome> => {
    deleteUnsaved(root, path)
    return withNote(await withOffer(), `deleted '${pathText(path)}' without saving it`)
  }
  const named = args['delete-unsaved']
  let attempt =
    named === undefined ? withOffer : afterDeleting(worktreePathOf(root, context.cwd, named))
  for (;;) {
    try {
      return await attempt()
    } catch (error) {
      const { code, message } = toCommandError(error)
      const isFull = code === 'disk_full' || (MAY_MEAN_FULL.includes(code) && isDiskFull(root))
      const runaway = isFull ? findRunaway(root) : undefined
      if (!runaway) throw error
      const question = `The disk is full. Delete ${pathWithSize(runaway)} for good, without saving it?`
      if (args.json || args['dry-run'] || !(await confirm(context, question))) {
        throw new CommandError(
          'disk_full',
          `there is no room on the disk to roll back: ${message}`,
          {
            next: `free some space; or ${offer(context, root, runaway)}`,
            data: { path: pathText(runaway.path), size: runaway.size },
            cause: error,
          },
        )
      }
      attempt = afterDeleting(runaway.path)
    }
  }
}

function offer({ cwd }: Context, root: string, runaway: Runaway): string {
  const word = shellWord(relative(cwd, `${root}/${pathText(runaway.path)}`))
  return `to delete ${pathWithSize(runaway)} for good, without saving it, run the command again with --delete-unsaved=${word}`
}

function withNote(outcome: Outcome, note: string): Outcome {
  return { ...outcome, notes: [...(outcome.notes ?? []), note] }
}

function pathWithSize({ path, size }: Runaway): string {
  return `'${pathText(path)}' (${byteSize(size)})`
}
