// The index of a pooled worktree. Git replaces an index and never edits it, so a hard link keeps
// the one that Hop last wrote. The next index is made from that one, whose tree is known. The cost
// thus follows what changed, and no flag or conflict of the previous attempt is left.
import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { ConversionRules } from '../../../git/index/conversion.js'
import { indexFile } from '../../../git/index/index-reader.js'
import { keepIndex, replaceIndex } from '../../../git/index/replace-index.js'
import { ScratchIndex } from '../../../git/index/scratch-index.js'
import { stageTree } from '../../../git/index/staging.js'
import { type GitChange, isGitlink } from '../../../git/objects/entry.js'
import { treeChanges } from '../../../git/objects/trees.js'
import { copyKeepingTime } from '../../../git/repository/draft-lock.js'
import { ancestorsOf, onDisk, type TreePath } from '../../../system/tree-path.js'
import { sparseMatcher } from '../../checkout/files/path-rules.js'
import { configOf, type Worktree } from '../../checkout/files/worktree.js'

const SAVED = 'hop-index-'

/** Keeps the present index, which Git has just made from `tree`. */
export function saveIndex({ repository: { gitDir } }: Worktree, tree: string): void {
  keepIndex(indexFile({ gitDir }), join(gitDir, SAVED + tree))
}

export function savedIndexTree({ repository: { gitDir } }: Worktree): string | undefined {
  return readdirSync(gitDir)
    .find((name) => name.startsWith(SAVED))
    ?.slice(SAVED.length)
}

/**
 * Makes the index hold `tree`, which the files already do. `rewritten` are paths whose stat data is
 * new. Returns the changes since the saved index.
 */
export async function moveIndex(
  worktree: Worktree,
  tree: string,
  rewritten: readonly TreePath[],
): Promise<GitChange[]> {
  const { repository } = worktree
  const from = savedIndexTree(worktree)!
  const changes = await treeChanges(repository, from, tree)
  const saved = (oid: string): string => join(repository.gitDir, SAVED + oid)

  await replaceIndex(repository, 'hop', {
    writeDraft: (draft) => {
      // Another link would change the ctime of the real index, which would pass for a race.
      copyKeepingTime(saved(from), draft)
      return edit(worktree, draft, changes, rewritten)
    },
    // A kill between these two steps leaves no saved index, and the worktree is then replaced.
    beforeRename: (draft) => {
      rmSync(saved(from))
      keepIndex(draft, saved(tree))
    },
  })
  return changes
}

/**
 * Makes the index hold `tree`, and keeps the flags that the attempt's agent has set. `sparse` are
 * the paths that were left off the disk.
 */
export async function restageIndex(
  { repository }: Worktree,
  tree: string,
  rewritten: readonly TreePath[],
  sparse: readonly TreePath[],
): Promise<void> {
  await stageTree(repository, tree, async (draft) => {
    const index = new ScratchIndex(repository, draft, 'filters')
    await index.skipWorktree(sparse)
    await index.add(rewritten, { store: true })
  })
}

async function edit(
  worktree: Worktree,
  file: string,
  changes: GitChange[],
  rewritten: readonly TreePath[],
): Promise<void> {
  const config = await configOf(worktree)
  const rules = new ConversionRules(worktree.repository, config)
  const sparse = sparseMatcher(worktree.repository, config)
  const isInside = sparse ?? (() => true)
  const present = changes.filter(({ after }) => after).map(({ path }) => path)
  const gitlinks = new Set(changes.filter((c) => isGitlink(c.after)).map(({ path }) => path))
  const files = [...new Set([...present, ...rewritten])].filter(
    (path) => isInside(path) && !gitlinks.has(path),
  )
  const filters = files.some((path) => rules.at(path).filters)
  const index = new ScratchIndex(worktree.repository, file, filters ? 'filters' : undefined)

  // In the usual case, one `update-index` of the files on disk gives both entries and stat data.
  const added = new Set(present)
  const diskSuffices =
    !sparse &&
    config.flag('core.fileMode', true) &&
    config.flag('core.symlinks', true) &&
    changes.every(
      ({ path, before, after }) =>
        !isGitlink(before) &&
        !isGitlink(after) &&
        (after || !existsSync(onDisk(worktree.repository.root, path))) &&
        !ancestorsOf(path).some((directory) => added.has(directory)),
    )
  const removed = changes.filter(({ after }) => !after).map(({ path }) => path)
  if (diskSuffices) return index.add([...removed, ...files], { store: true })
  await index.set(changes.map(({ path, after }) => [path, after]))
  await index.skipWorktree(present.filter((path) => !isInside(path)))
  await index.add(files, { store: true })
}
