import { CommandError } from '../../system/errors.js'
import { landedProposal } from '../attempts/landed.js'
import { mergedCommits } from '../attempts/merged-commits.js'
import { appendState, storeContent } from '../attempts/save-work.js'
import type { AttemptOptions } from '../attempts/select.js'
import { takeSubmoduleWork } from '../attempts/submodule-work.js'
import { requireResolved } from '../attempts/unmerged.js'
import { storableText } from '../attempts/user-text.js'
import { withWorkspace } from '../attempts/workspace.js'
import { attemptToChange } from '../landing/interrupted.js'
import type { Project } from '../project.js'
import { mergedIn } from '../proof/proof.js'
import type { State } from '../store/state-format.js'

export interface ProposeOptions extends AttemptOptions {
  /** The message of the commit that it will become. */
  summary: string
}

/** Saves the workspace as a proposal, unless the last one has the same content and summary. */
export async function propose(
  project: Project,
  options: ProposeOptions,
): Promise<{ proposal: State }> {
  const summary = await storableText('summary', options.summary)
  return withWorkspace(
    project,
    await attemptToChange(project, options.state),
    async (workspace) => {
      const { attempt, open } = workspace
      const { tree, commit } = await storeContent(project, workspace)
      await requireResolved(project, workspace, tree)
      await takeSubmoduleWork(project, workspace, tree)
      const merged = await mergedCommits(project, workspace, commit)
      const last = project.states.get(attempt.headId)
      const isRepeat = last.kind === 'proposal' && last.tree === tree && last.summary === summary
      if (isRepeat && mergedIn(project, last.id).join() === merged.join()) return { proposal: last }
      const isEmpty =
        tree === project.states.get(attempt.baseId).tree &&
        merged.length === 0 &&
        !project.reconciliations.conflictOf(attempt.id) &&
        !landedProposal(project, attempt.id)
      if (isEmpty) {
        throw new CommandError('nothing_to_propose', 'the workspace holds no change', {
          next: `make the change in '${open.repository.root}', or end with 'git hop complete'`,
        })
      }
      const history = merged.length > 0 ? { keeps: merged, input: { merged } } : {}
      const wanted = { kind: 'proposal' as const, tree, commit, summary, ...history }
      return { proposal: await appendState(project, workspace, wanted) }
    },
  )
}
