// An agent that starts in a new workspace may skip its hooks there, and then no turn is recorded.
// Only the user may give it trust, so the session gets one checkpoint in place of its turns'.
import type { Repository } from '../git/repository/repository.js'
import { checkpoint } from '../hyperion/commands/checkpoint.js'
import { withHyperion } from '../hyperion/open.js'
import { toCommandError } from '../system/errors.js'
import { shellWord } from '../system/shell-word.js'
import { type AgentName, AGENTS } from './agents.js'
import { callerAtTop } from './caller-at-top.js'
import { turnHookFormat } from './hook-formats.js'
import { manageAgentHooks } from './hook-settings.js'

/**
 * Checkpoints `workspace` if the agent would skip the hooks that it finds in `hooksFrom`, and
 * returns the warning for the user. Never throws, since a failure must not keep the agent out.
 */
export async function checkpointIfHooksAreSkipped(
  agent: AgentName,
  hooksFrom: Repository,
  workspace: Repository,
): Promise<string | undefined> {
  const obstacles = await whyHooksAreSkipped(agent, hooksFrom).catch((error: unknown) => [
    toCommandError(error).message,
  ])
  if (obstacles.length === 0) return undefined
  const { title } = AGENTS[agent]
  const wayBack = await withHyperion(callerAtTop(workspace), { watch: false }, async (hyperion) => {
    const { checkpointId } = await checkpoint(hyperion, { label: `before ${title}`, agent })
    const command = `git -C ${shellWord(workspace.root)} hyperion rollback ${checkpointId}`
    return [...hyperion.warnings, `to take back the whole session, run: ${command}`]
  }).catch((error: unknown) => [`the session is not protected: ${toCommandError(error).message}`])
  const warning = `${title} may skip its hooks, and a turn without them cannot be undone by itself`
  return [warning, ...obstacles, ...wayBack].join('\n')
}

/** Empty if either the project's hooks or the user's will run, or if neither are installed. */
async function whyHooksAreSkipped(agent: AgentName, worktree: Repository): Promise<string[]> {
  const [caller, format] = [callerAtTop(worktree), turnHookFormat(agent)]
  const reasons = new Set<string>()
  for (const scope of ['project', 'global'] as const) {
    const { state, obstacles } = await manageAgentHooks(caller, 'status', format, scope)
    if (state !== 'absent' && obstacles.length === 0) return []
    for (const obstacle of obstacles) reasons.add(obstacle)
  }
  return [...reasons]
}
