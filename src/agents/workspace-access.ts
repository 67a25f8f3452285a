// Hop's workspaces lie outside the checkout, where an agent may not edit until its settings say so.
// This file works out the edit that adds their folder to a project's settings. It writes nothing.
import { join } from 'node:path'
import type { Environment } from '../git/repository/discovery.js'
import type { Repository } from '../git/repository/repository.js'
import { type AgentName, AGENTS } from './agents.js'
import { canKeepOutOfGit, isTracked } from './installed-files.js'
import { appendToList, valueAt } from './json-text.js'
import { parseSettings, readSettings, type Settings, userFolder } from './settings-file.js'

export interface Access {
  agent: AgentName
  folder: string
  /** The list that names the folder, such as `context.includeDirectories`, and that list's file. */
  setting: string
  file: string
  /** Why Hop does not edit the list. Set only when the user has to add the folder by hand. */
  manual?: string
}

export interface AccessPlan {
  access: Access
  /** The project's settings with the folder added, if they are to be written. */
  edited?: Settings
}

/** Undefined for an agent that has no setting for further folders. */
export async function planAccess(
  env: Environment,
  repository: Repository,
  agent: AgentName,
  folder: string,
): Promise<AccessPlan | undefined> {
  const { folder: agentFolder, projectFile, userFile, folderList } = AGENTS[agent]
  if (!folderList) return undefined
  const { keys, tomlFile } = folderList
  const [table, listKey] = keys

  const project = readSettings(join(repository.root, agentFolder, tomlFile ?? projectFile))
  const user = readSettings(join(userFolder(env, agentFolder), tomlFile ?? userFile))
  const plan = ({ file }: Settings, manual?: string): AccessPlan => ({
    access: { agent, folder, setting: keys.join('.'), file, manual },
  })

  if (tomlFile) {
    // Codex does not merge lists: a new one in the project would hide the user's own folders.
    const inForce = [project, user].find(({ text }) => fromTomlKey(text, listKey))
    if (inForce) {
      const list = fromTomlKey(inForce.text, listKey)
      const listed = [JSON.stringify(folder), `'${folder}'`].some((each) => list.includes(each))
      return plan(inForce, listed ? undefined : 'you have a list of your own')
    }
  } else {
    const listing = [project, user].find((settings) =>
      parseSettings(settings, (text) => valueAt(text, keys))?.children?.some(
        ({ value }) => value === folder,
      ),
    )
    if (listing) return plan(listing)
  }
  const { file } = project
  const isShared = (await isTracked(repository, file)) || !(await canKeepOutOfGit(repository, file))
  if (isShared) return plan(user, "the project's settings are shared through Git")
  if (tomlFile && fromTomlKey(project.text, table))
    return plan(project, 'you have a table of your own')
  const append = tomlFile ? appendTomlTable : appendToList
  const text = parseSettings(project, (text) => append(text, keys, folder))
  return { ...plan(project), edited: { ...project, text } }
}

/** The TOML text from the first mention of `key` on, without comment lines; or ''. */
function fromTomlKey(text: string, key: string): string {
  return new RegExp(`\\b${key}\\b.*`, 's').exec(text.replace(/^[ \t]*#.*/gm, ''))?.[0] ?? ''
}

/** Any TOML file can take a new table at its end, so this edit needs no parser. */
function appendTomlTable(text: string, [table, key]: readonly string[], folder: string): string {
  const lines = [
    "# Added by 'git hop skill install'. In this project, the list replaces your global one.",
    `[${table}]`,
    `${key} = [${JSON.stringify(folder)}]`,
  ]
  return [...(text ? [text] : []), ...lines, ''].join(text.includes('\r\n') ? '\r\n' : '\n')
}
