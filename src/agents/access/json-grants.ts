// Grants in JSON settings: an entry in a list, or one of opencode's rules.
import type { Node } from 'jsonc-parser'
import { appendToList, appendToObject, member, removeWithWrappers, valueAt } from '../json-text.js'
import { findSetting, settingIn } from '../settings-file.js'
import { type Grant, type Layers, placeOf } from './grant.js'

const RULES = ['permission', 'external_directory']

/** For an agent that joins the project's list to the user's. */
export function listGrant(layers: Layers, keys: string[], folder: string): Grant {
  const find = (text: string): Node | undefined =>
    valueAt(text, keys)?.children?.find(({ value }) => value === folder)
  const listing = layers.find((settings) => [settingIn(settings, keys)].flat().includes(folder))
  return {
    ...placeOf(layers, keys, folder),
    own: listing && { file: listing.file },
    add: (text) => appendToList(text, keys, folder),
    remove: (text) => without(text, find(text)),
  }
}

export function opencodeGrant(layers: Layers, folder: string): Grant {
  const pattern = `${folder}/*`
  // One word in place of the rules answers for every folder, and our rule would replace that word.
  const deciding = [[...RULES, pattern], RULES, RULES.slice(0, 1)]
    .map((keys) => findSetting(layers, keys))
    .find((found) => typeof found?.value === 'string')
  const manual = deciding?.value === 'allow' ? undefined : 'you have a rule of your own'
  return {
    ...placeOf(layers, RULES, folder),
    own: deciding && { file: deciding.file, manual },
    add: (text) => appendToObject(text, RULES, pattern, 'allow'),
    remove: (text) => without(text, member(valueAt(text, RULES), pattern)),
  }
}

function without(text: string, node: Node | undefined): string {
  return node ? removeWithWrappers(text, node) : text
}
