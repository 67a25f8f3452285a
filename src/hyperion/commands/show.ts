import { CommandError } from '../../system/errors.js'
import { worktreePathOf } from '../../system/path-argument.js'
import { shellWord } from '../../system/shell-word.js'
import { pathText } from '../../system/tree-path.js'
import { hasContent, type Kind } from '../../worktree/files/entry.js'
import type { Hyperion } from '../context.js'
import { savedSides } from '../patch/sides.js'
import { openCheckpoint, type Selector } from '../select.js'
import { damaged } from '../store/damage.js'

export interface Shown {
  checkpointId: string
  path: string
  /** Of a symlink, its target. */
  bytes: Buffer
}

const WHY_NO_CONTENT: Partial<Record<Kind, string>> = {
  directory: 'is a directory',
  oversize: 'was above hyperion.maxFileSize',
  unreadable: 'could not be read',
}

/** As in Git, `path` starts at the top of the worktree unless it starts with `./` or `../`. */
export async function show(
  hyperion: Hyperion,
  { path: typed, ...selector }: Selector & { path: string },
): Promise<Shown> {
  const { root } = hyperion.repository
  const { snapshot } = openCheckpoint(hyperion, selector)
  const treePath = worktreePathOf(root, /^\.\.?\//.test(typed) ? hyperion.cwd : root, typed)
  const [entry, path] = [snapshot.get(treePath), pathText(treePath)]
  const why = (entry && WHY_NO_CONTENT[entry.kind]) ?? 'is not'
  if (!hasContent(entry)) {
    throw new CommandError('unknown_path', `'${path}' ${why} in ${snapshot.id}`, {
      next: `see 'git hyperion list -- ${shellWord(typed)}' for its versions`,
      data: { paths: [path] },
    })
  }
  const saved = await savedSides(hyperion)(entry)
  if (saved) return { checkpointId: snapshot.id, path, bytes: saved.bytes }
  const state = hyperion.store.contents.isDropped(entry.oid) ? 'dropped' : 'missing'
  throw damaged(`backup_${state}`, `the backup of '${path}' in ${snapshot.id} is ${state}`)
}
