import { CommandError } from '../../system/errors.js'
import { refuseMarkers } from '../attempts/conflicts.js'
import { landedProposal } from '../attempts/landed.js'
import { appendState, storeContent } from '../attempts/save-work.js'
import type { AttemptOptions } from '../attempts/select.js'
import { storableText } from '../attempts/user-text.js'
import { withWorkspace } from '../attempts/workspace.js'
import { attemptToChange } from '../landing/interrupted.js'
import type { Project } from '../project.js'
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
      const last = project.states.get(attempt.headId)
      if (last.kind === 'proposal' && last.tree === tree && last.summary === summary) {
        return { proposal: last }
      }
      const base = project.states.get(attempt.baseId)
      if (project.reconciliations.conflictOf(attempt.id)) {
        await refuseMarkers(project, base, tree)
      } else if (tree === base.tree && !landedProposal(project, attempt.id)) {
        throw new CommandError('nothing_to_propose', 'the workspace holds no change', {
          next: `make the change in '${open.repository.root}', or end with 'git hop complete'`,
        })
      }
      const wanted = { kind: 'proposal' as const, tree, commit, summary }
      return { proposal: await appendState(project, workspace, wanted) }
    },
  )
}
