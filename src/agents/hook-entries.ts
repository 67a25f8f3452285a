// Our entries in the text of an agent's settings. Everything else in it stays as it is.
import type { Node } from 'jsonc-parser'
import { AGENTS } from './agents.js'
import type { HookSet } from './hook-commands.js'
import {
  appendTo,
  appendToList,
  containerAt,
  holdsOnly,
  member,
  removeFrom,
  slotOf,
  valueAt,
} from './json-text.js'

export type HookState = 'installed' | 'outdated' | 'absent'

/** `outdated`: some of ours are there, but not those that would be installed now. */
export function stateIn(text: string, set: HookSet): HookState {
  const found = set.events.map((event) => ourHandlers(text, set, event))
  if (found.flat().length === 0) return 'absent'
  const current = (handlers: Node[]): boolean =>
    handlers.length === 1 && member(handlers[0], 'command')?.value === set.command
  return found.every(current) ? 'installed' : 'outdated'
}

export function withHooks(original: string, set: HookSet): string {
  let text = withoutHooks(original, set)
  const handler = { command: set.command, timeout: set.timeoutSeconds * AGENTS[set.agent].second }
  const flat = set.agent === 'cursor'
  const entry = flat ? handler : { hooks: [{ type: 'command', ...handler }] }
  const top = containerAt(text, [], 'object')
  if (flat && !member(top, 'version')) text = appendTo(text, top, 1, 'version')
  for (const event of set.events) text = appendToList(text, ['hooks', event], entry)
  return text
}

export function withoutHooks(text: string, set: HookSet): string {
  for (const event of set.events) {
    for (let ours; (ours = ourHandlers(text, set, event)[0]);) {
      text = removeFrom(text, onlyFor(text, ours))
    }
  }
  return text
}

/** The largest part of the settings that exists only to hold this handler. */
function onlyFor(text: string, node: Node): Node {
  const container = slotOf(node).parent
  return container?.parent && holdsOnly(text, container, slotOf(node))
    ? onlyFor(text, container)
    : node
}

function ourHandlers(text: string, set: HookSet, event: string): Node[] {
  const entries = valueAt(text, ['hooks', event])?.children ?? []
  return entries
    .flatMap((entry) => member(entry, 'hooks')?.children ?? [entry])
    .filter((handler) => set.ours.test(String(member(handler, 'command')?.value)))
}
