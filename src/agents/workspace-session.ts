// Runs an interactive agent in an attempt's workspace, and saves what it leaves there.
import { existsSync, readFileSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import type { Repository } from '../git/repository/repository.js'
import { isAllLanded, landedProposal } from '../hop/attempts/landed.js'
import type { Started } from '../hop/attempts/start.js'
import { withWorkspace, type Workspace } from '../hop/attempts/workspace.js'
import { cancel } from '../hop/commands/cancel.js'
import { checkpoint } from '../hop/commands/checkpoint.js'
import { complete } from '../hop/commands/complete.js'
import { openProject } from '../hop/open-project.js'
import type { Host, Project } from '../hop/project.js'
import { type Attempt, isUnfinished } from '../hop/store/attempts.js'
import { copiedPaths } from '../hop/store/worktrees.js'
import { environmentFor } from '../hop/workspaces/provision/environment.js'
import { runInForeground } from '../system/run-in-foreground.js'
import { withWorktreeOpened } from './access/codex-grants.js'
import { AGENT_NAMES, type AgentName, AGENTS } from './agents.js'
import { isIgnored, rewriteFile } from './installed-files.js'
import { checkpointIfHooksAreSkipped } from './skipped-hooks.js'

export interface EndedSession {
  exitCode: number
  attempt: Attempt
  /** Whether the workspace holds work that has not landed. It has been saved. */
  hasUnlandedWork: boolean
}

const PROMPT_WORD = '{prompt}'

/** What the agents look for only where they start. Claude Code and Codex find the rest in the checkout. */
const SETTINGS_TO_COPY = [
  '.agents/skills/git-hop/SKILL.md',
  '.codex/config.toml',
  '.cursor/hooks.json',
  '.gemini/settings.json',
  '.opencode/opencode.json',
  '.opencode/plugins/git-hyperion.js',
]

/** `prompt` goes in place of a word `{prompt}`, or else to a known agent that has no arguments. */
export function withPrompt(command: readonly string[], prompt: string | undefined): string[] {
  const agent = agentNamed(command[0]!)
  if (prompt !== undefined && agent && command.length === 1)
    return [...command, ...(AGENTS[agent].promptArguments?.(prompt) ?? [])]
  return command.flatMap((word) => (word === PROMPT_WORD ? (prompt ?? []) : word))
}

export async function runSession(
  host: Host,
  { attempt, workspace, prompt }: Started,
  [program = '', ...args]: readonly string[],
  warn: (warning: string) => void,
): Promise<EndedSession> {
  const project = await openProject(host)
  const worktree = await withWorkspace(project, attempt, async (opened) => {
    await copySettings(project, opened)
    return opened.open.repository
  })
  const agent = agentNamed(program)
  const warning =
    agent &&
    (await checkpointIfHooksAreSkipped(agent, hooksFrom(agent, project, worktree), worktree))
  if (warning) warn(warning)
  // The user typed a relative path from where they are, and not from the workspace.
  const argv = [program.includes('/') ? resolve(host.cwd, program) : program, ...args]
  const env = environmentFor(project, workspace, attempt)
  const exitCode = await runInForeground({ argv, cwd: workspace, env }).catch(
    async (error: unknown) => {
      // The program did not start. An attempt that goes on from earlier work stays open.
      const hasNoWork = prompt.tree === project.states.get(attempt.baseId).tree
      if (hasNoWork) await cancel(project, { state: attempt.id })
      throw error
    },
  )
  const hasUnlandedWork = await saveOrComplete(project, attempt.id)
  // The agent's screen may have hidden the warning.
  if (warning && hasUnlandedWork) warn(warning)
  return { exitCode, attempt: project.attempts.get(attempt.id), hasUnlandedWork }
}

function agentNamed(program: string): AgentName | undefined {
  return AGENT_NAMES.find((name) => name === basename(program))
}

/** The worktree whose hooks an agent reads when it starts in `workspace`. */
function hooksFrom(agent: AgentName, project: Project, workspace: Repository): Repository {
  const { folder, projectFile } = AGENTS[agent]
  return SETTINGS_TO_COPY.includes(`${folder}/${projectFile}`) ? workspace : project.repository
}

/** Settings may hold keys. Each copy is recorded first, which keeps it out of every state. */
async function copySettings(project: Project, { open }: Workspace): Promise<void> {
  const { repository, row } = open
  for (const path of SETTINGS_TO_COPY) {
    const [from, to] = [join(project.repository.root, path), join(repository.root, path)]
    if (!existsSync(from) || !(await isIgnored(repository, to))) continue
    const copiedFiles = JSON.stringify([...new Set([...copiedPaths(row), path])])
    project.worktrees.update(row, { copiedFiles })
    // A copy that came back from parking is recorded again, and kept.
    if (existsSync(to)) continue
    rewriteFile(to, withWorktreeOpened(readFileSync(from, 'utf8'), repository.gitDir), 0o600)
  }
}

/** Completes an attempt that has landed all its work. Returns whether any has not landed. */
async function saveOrComplete(project: Project, id: string): Promise<boolean> {
  if (!isUnfinished(project.attempts.get(id))) return false
  const { state } = await checkpoint(project, { state: id })
  if (!isAllLanded(project, project.attempts.get(id), state.tree)) return true
  if (landedProposal(project, id)) await complete(project, { state: id })
  return false
}
