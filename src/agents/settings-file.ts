// Reads and writes an agent's settings file as text, so that an edit changes no other byte.
import { isUtf8 } from 'node:buffer'
import { statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import type { Environment } from '../git/repository/discovery.js'
import { CommandError, unlessAbsent } from '../system/errors.js'
import { readIfPresent } from '../system/read-file.js'
import { AGENTS } from './agents.js'
import { rewriteFile } from './installed-files.js'

export interface Settings {
  file: string
  byteOrderMark: string
  /** A missing or blank JSON file reads as an empty object. */
  text: string
}

const MAX_BYTES = 2 ** 20

/** Where an agent keeps the user's own `folder`, such as `~/.claude`. */
export function userFolder(env: Environment, folder: string): string {
  const variable = Object.values(AGENTS).find((each) => each.folder === folder)?.folderVariable
  return (variable && env[variable]) || join(env.HOME ?? homedir(), folder)
}

export function readSettings(file: string): Settings {
  const [folder, stats] = [dirname(file), file].map((path) => unlessAbsent(() => statSync(path)))
  if (folder && !folder.isDirectory()) throw badSettings(file, `'${dirname(file)}' is not a folder`)
  if (stats && !stats.isFile()) throw badSettings(file, 'it is not a file')
  if (stats && stats.size > MAX_BYTES) throw badSettings(file, 'it is larger than 1 MiB')
  const bytes = readIfPresent(file) ?? Buffer.alloc(0)
  if (!isUtf8(bytes)) throw badSettings(file, 'it is not UTF-8')
  const [, byteOrderMark = '', text = ''] = /^(\ufeff?)(.*)$/s.exec(bytes.toString()) ?? []
  return { file, byteOrderMark, text: file.endsWith('.json') && !text.trim() ? '{}\n' : text }
}

/** A new file is private, since users go on to put keys into their settings. */
export function writeSettings({ file, byteOrderMark, text }: Settings): void {
  rewriteFile(file, byteOrderMark + text, 0o600)
}

/** Calls `parse` with the settings' text, and names their file in any syntax error. */
export function parseSettings<T>({ file, text }: Settings, parse: (text: string) => T): T {
  try {
    return parse(text)
  } catch (error) {
    throw error instanceof SyntaxError ? badSettings(file, error.message) : error
  }
}

function badSettings(file: string, cause: string): CommandError {
  return new CommandError('bad_settings', `cannot use the settings in '${file}': ${cause}`, {
    next: 'correct the file, which was left as it is, then run the command again',
  })
}
