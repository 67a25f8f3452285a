// The user's uncommitted edits in the root.
import { treeOfHead } from '../../git/commits.js'
import { type GitChange, sameGitEntry } from '../../git/entry.js'
import { readHead } from '../../git/head.js'
import { leafAt } from '../../git/trees.js'
import { pathText } from '../../system/tree-path.js'
import { hasContent } from '../../worktree/entry.js'
import { lookAt } from '../../worktree/look.js'
import type { Difference } from '../../worktree/survey.js'
import { sparseTest } from '../disk/from-git.js'
import { surveySite } from '../disk/site.js'
import { toGitChanges } from '../disk/to-git.js'
import type { Project } from '../project.js'
import { readLineage, readMarker } from '../states/lineage.js'
import { getState } from '../states/read.js'
import { UNBORN } from '../states/unborn.js'
import { readPending } from './pending.js'
import { rootSite } from './site.js'

/** The paths at which the root holds something of the user's. Changes nothing. */
export async function rootEdits(project: Project): Promise<string[]> {
  const differences = await surveyRoot(project, await treeInRoot(project))
  const changes = await toGitChanges(rootSite(project), differences, { store: false })
  return (await withoutHalfWritten(project, changes)).map(({ path }) => pathText(path))
}

/** Where the root's files differ from `tree`. */
export async function surveyRoot(project: Project, tree: string): Promise<Difference[]> {
  const { repository } = project
  const site = rootSite(project)
  const { differences } = await surveySite(site, tree)
  const isLeftOut = sparseTest(site, project.config)
  let head: Promise<string> | undefined
  // Until the index has it, a landed file that is ignored or sparse would pass for deleted.
  const corrected = async (seen: Difference): Promise<Difference[]> => {
    const { path, inTree, onDisk } = seen
    if (onDisk || (await leafAt(repository, await (head ??= treeOfHead(repository)), path)))
      return [seen]
    const entry = lookAt(repository.root, path)
    if (hasContent(entry)) return [{ ...seen, onDisk: entry }]
    return isLeftOut({ path, before: undefined, after: inTree }) ? [] : [seen]
  }
  return (await Promise.all(differences.map(corrected))).flat()
}

/** The marker's tree, unless Git has moved the root since Hop last looked. */
export async function treeInRoot(project: Project): Promise<string> {
  const marker = readMarker(project)
  const { ref, commit } = readHead(project.repository)
  const received = ref ? readLineage(project, ref)?.received : undefined
  const stands = marker?.branch === ref && received?.commit === (commit ?? UNBORN)
  return marker && stands ? marker.tree : treeOfHead(project.repository)
}

async function withoutHalfWritten(project: Project, changes: GitChange[]): Promise<GitChange[]> {
  const pending = readPending(project, 'rewrite')
  if (!pending) return changes
  const { tree } = getState(project, pending.to)
  const meant = await Promise.all(changes.map(({ path }) => leafAt(project.repository, tree, path)))
  return changes.filter(({ after }, index) => !sameGitEntry(after, meant[index]))
}
