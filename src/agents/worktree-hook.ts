// Answers Claude Code's WorktreeCreate and WorktreeRemove hooks with Hop attempts.
//
// WorktreeRemove names only a path, and by then Hop may have reused that workspace for another
// attempt. So each workspace lists the attempts for which Claude Code was given its path, and a
// removal closes an attempt only if it is the only one on that list.
import { join } from 'node:path'
import { repositoryAt } from '../git/repository/discovery.js'
import { isAllLanded, landedProposal } from '../hop/attempts/landed.js'
import { selectAttempt } from '../hop/attempts/select.js'
import { begin, type Begun } from '../hop/commands/begin.js'
import { cancel } from '../hop/commands/cancel.js'
import { checkpoint } from '../hop/commands/checkpoint.js'
import { complete } from '../hop/commands/complete.js'
import { openProject } from '../hop/open-project.js'
import type { Host } from '../hop/project.js'
import { isUnfinished } from '../hop/store/attempts.js'
import { workspacePath } from '../hop/workspaces/pool/pooled-worktree.js'
import { writeDurably } from '../system/durable.js'
import { readIfPresent } from '../system/read-file.js'

/** Begins an attempt, or resumes the unfinished one that has this worktree name. */
export async function createWorktree(host: Host, name: string): Promise<Begun> {
  const prompt = `Work in Claude Code's worktree '${name}'`
  const session = `claude-worktree:${name}`
  const begun = await begin(host, { prompt, agent: 'claude', session, nameFrom: name })
  const given = attemptsGivenAt(begun.workspace)
  given.save([...new Set([...given.ids, begun.attempt.id])])
  return begun
}

/** Closes the workspace's attempt. One with unlanded work is saved and left open, with a remark. */
export async function removeWorktree(host: Host, path: string): Promise<string | undefined> {
  const given = attemptsGivenAt(path)
  const id = given.ids.at(-1)
  if (!id) return undefined
  const project = await openProject({ ...host, cwd: path })
  const attempt = selectAttempt(project, id)
  const ownsWorkspace = isUnfinished(attempt) && workspacePath(project, id) === path
  // This removal may be meant for an earlier attempt. The newest then stays listed for its own.
  const isAmbiguous = given.ids.length > 1
  given.save(ownsWorkspace && isAmbiguous ? [id] : [])
  if (!ownsWorkspace || isAmbiguous) return undefined

  const { state } = await checkpoint(project, { state: id })
  if (!isAllLanded(project, attempt, state.tree)) {
    return `'${attempt.name}' stays open: its work has not landed, and is saved as ${state.id}`
  }
  const summary = landedProposal(project, id)?.summary
  await (summary ? complete(project, { state: id, summary }) : cancel(project, { state: id }))
  return undefined
}

/** The attempts for which Claude Code was given this workspace. Losing the list leaves them open. */
function attemptsGivenAt(workspace: string): { ids: string[]; save(ids: string[]): void } {
  const location = repositoryAt(workspace)
  if (!location) return { ids: [], save: () => {} }
  const file = join(location.gitDir, 'hop-claude-v1')
  return {
    ids: readIfPresent(file)?.toString().match(/\S+/g) ?? [],
    save: (ids) => writeDurably(file, ids.join('\n'), { sync: false }),
  }
}
