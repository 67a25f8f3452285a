// A grant is one setting of an agent's that opens a folder to it.
import type { Environment } from '../../git/repository/discovery.js'
import type { Repository } from '../../git/repository/repository.js'
import type { Settings } from '../settings-file.js'

export interface Grant {
  folder: string
  /** The setting, such as `context.includeDirectories`, and the file that we put it in. */
  setting: string
  file: string
  /** The user's file, for when the project's is shared through Git. */
  userFile: string
  /** Set for a sandbox: what its commands can then write, in words. */
  opens?: string
  /** Set if the user's own settings open the folder already, or leave no room for ours. */
  own?: OwnSetting
  /** What the user can add to `userFile` by hand, where that differs from our own setting. */
  byHand?: Pick<Grant, 'setting' | 'opens'>
  /** These two return the new text of `file`. */
  add(text: string): string
  remove(text: string): string
}

export interface OwnSetting {
  file: string
  setting?: string
  opens?: string
  /** Why the user has to add the folder by hand. Absent if it is there. */
  manual?: string
}

/** The project that an agent is to work in. */
export interface GrantTarget {
  env: Environment
  repository: Repository
  /** The folder of Hop's workspaces. Null if they lie inside the checkout. */
  home: string | null
}

/** An agent's settings files that bear on a grant. Ours goes into the first. */
export type Layers = [project: Settings, ...others: Settings[], user: Settings]

/** The part of a grant that says which setting, in which files, names the folder. */
export function placeOf(
  layers: Layers,
  keys: readonly string[],
  folder: string,
): Pick<Grant, 'folder' | 'setting' | 'file' | 'userFile'> {
  return { folder, setting: keys.join('.'), file: layers[0].file, userFile: layers.at(-1)!.file }
}
