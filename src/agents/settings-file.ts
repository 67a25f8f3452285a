// Reads and writes an agent's settings file as text, so that an edit changes no other byte.
import { isUtf8 } from 'node:buffer'
import { lstatSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { getNodeValue } from 'jsonc-parser'
import { parse as parseToml, TomlError } from 'smol-toml'
import type { Repository } from '../git/repository/repository.js'
import { CommandError, unlessAbsent } from '../system/errors.js'
import { readIfPresent } from '../system/read-file.js'
import { deleteInstalled, rewriteFile } from './installed-files.js'
import { parseJson } from './json-text.js'

export interface Settings {
  file: string
  byteOrderMark: string
  /** A missing or blank JSON file reads as an empty object. */
  text: string
}

const MAX_BYTES = 2 ** 20
/** Cursor needs a version, and opencode adds a schema to each file that it reads. */
const NO_SETTINGS = /^\s*(\{\s*("version": 1|"\$schema": "[^"]*",?)?\s*\}\s*)?$/

export function readSettings(file: string): Settings {
  const [folder, stats] = [dirname(file), file].map((path) => unlessAbsent(() => statSync(path)))
  if (folder && !folder.isDirectory()) throw badSettings(file, `'${dirname(file)}' is not a folder`)
  if (stats && !stats.isFile()) throw badSettings(file, 'it is not a file')
  if (stats && stats.size > MAX_BYTES) throw badSettings(file, 'it is larger than 1 MiB')
  const bytes = readIfPresent(file) ?? Buffer.alloc(0)
  if (!isUtf8(bytes)) throw badSettings(file, 'it is not UTF-8')
  const [, byteOrderMark = '', text = ''] = /^(\ufeff?)(.*)$/s.exec(bytes.toString()) ?? []
  return { file, byteOrderMark, text: /\.jsonc?$/.test(file) && !text.trim() ? '{}\n' : text }
}

/** A new file is private, since users go on to put keys into their settings. */
export function writeSettings({ file, byteOrderMark, text }: Settings): void {
  rewriteFile(file, byteOrderMark + text, 0o600)
}

/** Writes settings that ours were taken out of, or deletes their file if nothing else is left. */
export async function writeOrDelete(settings: Settings, repository?: Repository): Promise<void> {
  // Only a deleted file stops being ignored: one that remains may hold private settings.
  if (NO_SETTINGS.test(settings.text) && lstatSync(settings.file).isFile())
    await deleteInstalled(settings.file, repository)
  else writeSettings(settings)
}

/** The value that `keys` lead to in a JSON or TOML file. */
export function settingIn(settings: Settings, keys: readonly string[]): unknown {
  const top: unknown = parseSettings(settings, (text) =>
    settings.file.endsWith('.toml')
      ? parseToml(text, { integersAsBigInt: 'asNeeded' })
      : getNodeValue(parseJson(text)),
  )
  return keys.reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], top)
}

/** The first of several files that has a value for `keys`. */
export function findSetting(
  layers: readonly Settings[],
  keys: readonly string[],
): { file: string; value: unknown } | undefined {
  return layers
    .map((settings) => ({ file: settings.file, value: settingIn(settings, keys) }))
    .find(({ value }) => value !== undefined)
}

/** Calls `parse` with the settings' text, and names their file in any syntax error. */
export function parseSettings<T>({ file, text }: Settings, parse: (text: string) => T): T {
  try {
    return parse(text)
  } catch (error) {
    // A TomlError's own message quotes the lines around the fault, which may hold keys.
    if (error instanceof TomlError) throw badSettings(file, `invalid TOML on line ${error.line}`)
    throw error instanceof SyntaxError ? badSettings(file, error.message) : error
  }
}

function badSettings(file: string, cause: string): CommandError {
  return new CommandError('bad_settings', `cannot use the settings in '${file}': ${cause}`, {
    next: 'correct the file, which was left as it is, then run the command again',
  })
}
