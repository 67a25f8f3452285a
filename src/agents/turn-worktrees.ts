// The worktrees in which an agent's event is recorded.
import { resolve } from 'node:path'
import type { Location } from '../git/repository/discovery.js'
import { allEntries } from '../git/worktrees.js'
import type { Host } from '../hop/project.js'
import type { TurnEvent } from '../hyperion/turns/events.js'
import { resolved, worktreeAround } from '../hyperion/turns/places.js'
import { isInside } from '../system/folder.js'
import { storableName } from '../system/secrets.js'
import type { AgentName } from './agents.js'
import type { Payload } from './payload.js'

/** Where the session's turns are kept. Claude Code's `cwd` follows its shell, so its project counts. */
export function homesOf(host: Host, agent: AgentName, { directories }: Payload): string[] {
  const project = agent === 'claude' ? host.env.CLAUDE_PROJECT_DIR : undefined
  const isUsable = project && worktreeAround(resolve(host.cwd, project))
  return (isUsable ? [project] : directories).map((home) => resolve(host.cwd, home))
}

/**
 * Adds the workspace of the session's attempt to the places of a shell call, and drops those in
 * unrelated repositories: naming a file in a home directory must not checkpoint all of that.
 */
export async function withPlacesOf(
  host: Host,
  home: Location,
  cwd: string,
  event: TurnEvent,
): Promise<TurnEvent> {
  if (!('call' in event)) return event
  const { call } = event
  const own = [home, worktreeAround(cwd) ?? home]
  const isRelated = (place: string): boolean => {
    const found = worktreeAround(resolved(place))
    if (!found) return false
    return own.some(
      ({ commonDir, root }) => found.commonDir === commonDir || isInside(found.root, root),
    )
  }
  const places = call.places.filter(isRelated)
  // A shell that has left every related worktree can still reach the one that it came from.
  if (call.kind === 'shell' && places[0] !== call.places[0]) places.push(home.root)
  const startsShell = call.kind === 'shell' && event.kind === 'call-start'
  const workspace = startsShell && (await workspaceOf(host, home, event.session))
  return { ...event, call: { ...call, places: workspace ? [...places, workspace] : places } }
}

async function workspaceOf(
  host: Host,
  home: Location,
  session: string | undefined,
): Promise<string | null> {
  // Without a linked worktree there is no workspace, and a tool call need not wait for Hop to load.
  if (!session || allEntries(home).length === 0) return null
  const { findProject } = await import('../hop/open-project.js')
  const { workspacePath } = await import('../hop/workspaces/pool/pooled-worktree.js')
  const project = await findProject({ ...host, cwd: home.root }).catch(() => undefined)
  const attempt = project?.attempts.ofSession(await storableName(session))
  return attempt ? workspacePath(project!, attempt.id) : null
}
