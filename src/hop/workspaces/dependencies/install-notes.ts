import type { GitEntry } from '../../../git/objects/entry.js'
import { readObject } from '../../../git/objects/objects.js'
import { treeChanges } from '../../../git/objects/trees.js'
import { managerOfLockFile } from '../../../system/package-managers.js'
import { childOf, nameOf, parentOf, pathText, type TreePath } from '../../../system/tree-path.js'
import { statPath } from '../../../worktree/files/read-entry.js'
import type { Project } from '../../project.js'
import type { State } from '../../store/state-format.js'
import { installationOf, installCommand, PNPM_WORKSPACE, requestsIn } from './installation.js'

/** Names the installs that the root needs for what an accepted state changes. */
export async function installNotes(
  { repository, states }: Project,
  state: State,
): Promise<string[]> {
  const { root } = repository
  const requests = async (manifest?: GitEntry): Promise<string> =>
    requestsIn(manifest && (await readObject(repository, 'blob', manifest.oid)))
  const outdated = new Set<TreePath>()
  const changes = await treeChanges(repository, states.get(state.baseId!).tree, state.tree)
  for (const { path, before, after } of changes) {
    const name = nameOf(path)
    const locked = managerOfLockFile(name)?.folder
    if (locked ? !after : name !== 'package.json' && name !== PNPM_WORKSPACE) continue
    const installation = installationOf(root, childOf(parentOf(path), locked ?? 'node_modules'))
    // A project's first lock file calls for its first install.
    const isFirstLockFile = locked && !before && !parentOf(path)
    if (!isFirstLockFile && !statPath(root, installation)) continue
    if (name !== 'package.json') outdated.add(installation)
    else if (after && (await requests(before)) !== (await requests(after)))
      outdated.add(installation)
  }
  return [...outdated].map(
    (each) =>
      `'${pathText(each)}' in your checkout needs an install: run '${installCommand(root, each)}' there`,
  )
}
