// What each agent needs opened. Hop's workspaces lie outside the checkout, where an agent may not
// edit until its settings say so, and a sandbox also has to let Hop's commands write.
import { join } from 'node:path'
import { type AgentName, AGENTS } from '../agents.js'
import { readSettings } from '../settings-file.js'
import type { Grant, GrantTarget, Layers } from './grant.js'
import { listGrant, opencodeGrant } from './json-grants.js'
import { codexProfileGrant, codexRootGrant } from './codex-grants.js'

/** The grant that lets the agent's own tools read and edit in workspaces. */
export function workspaceGrant(agent: AgentName, target: GrantTarget): Grant | undefined {
  const { home } = target
  if (!home || agent === 'cursor') return undefined
  const layers = layersOf(agent, target)
  if (agent === 'claude') return listGrant(layers, ['permissions', 'additionalDirectories'], home)
  if (agent === 'gemini') return listGrant(layers, ['context', 'includeDirectories'], home)
  if (agent === 'codex') return codexRootGrant(layers, home)
  return opencodeGrant(layers, home)
}

/** The grant that lets Hop's commands, and the checks that they run, work inside the sandbox. */
export function sandboxGrant(agent: AgentName, target: GrantTarget): Grant | undefined {
  if (agent === 'codex') return codexProfileGrant(layersOf(agent, target), target)
  if (agent !== 'claude') return undefined
  // The sandbox opens `.git` and the additional directories by itself.
  const { root } = target.repository
  const grant = listGrant(layersOf(agent, target), ['sandbox', 'filesystem', 'allowWrite'], root)
  return { ...grant, opens: `${root}, also in a session that starts in a workspace` }
}

function layersOf(agent: AgentName, { env, repository: { root } }: GrantTarget): Layers {
  const [project, user] = [join(root, AGENTS[agent].folder), AGENTS[agent].userFolder(env)]
  const files = {
    claude: [`${project}/settings.local.json`, `${user}/settings.json`],
    codex: [`${project}/config.toml`, `${user}/config.toml`],
    gemini: [`${project}/settings.json`, `${user}/settings.json`],
    opencode: [project, root, user].flatMap((folder) =>
      (folder === project ? ['json'] : ['jsonc', 'json']).map((end) => `${folder}/opencode.${end}`),
    ),
    cursor: [],
  }
  return files[agent].map(readSettings) as Layers
}
