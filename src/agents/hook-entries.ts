// Finds, adds and removes our hooks in the text of an agent's settings, and changes nothing else.
import type { Node } from 'jsonc-parser'
import { AGENTS } from './agents.js'
import type { HookSet } from './hook-commands.js'
import {
  appendTo,
  appendToList,
  containerAt,
  entryOf,
  holdsOnly,
  member,
  removeFrom,
  valueAt,
} from './json-text.js'

export type HookAction = 'install' | 'uninstall' | 'status'
export type HookState = 'installed' | 'outdated' | 'absent'

/** `outdated`: the text has some of our hooks, but not those that would be installed now. */
export function hookStateIn(text: string, set: HookSet): HookState {
  const found = set.events.map((event) => ourHandlers(text, set, event))
  if (found.flat().length === 0) return 'absent'
  const isCurrent = (handlers: Node[]): boolean =>
    handlers.length === 1 && member(handlers[0], 'command')?.value === set.command
  return found.every(isCurrent) ? 'installed' : 'outdated'
}

export function withHooks(original: string, set: HookSet): string {
  let text = withoutHooks(original, set)
  const timeout = set.timeoutSeconds * AGENTS[set.agent].timeoutUnitsPerSecond
  const handler = { command: set.command, timeout }
  const isCursor = set.agent === 'cursor'
  const entry = isCursor ? handler : { hooks: [{ type: 'command', ...handler }] }
  const top = containerAt(text, [], 'object')
  if (isCursor && !member(top, 'version')) text = appendTo(text, top, 1, 'version')
  for (const event of set.events) text = appendToList(text, ['hooks', event], entry)
  return text
}

export function withoutHooks(text: string, set: HookSet): string {
  for (const event of set.events) {
    for (let handler; (handler = ourHandlers(text, set, event)[0]);) {
      text = removeFrom(text, outermostWrapper(text, handler))
    }
  }
  return text
}

/** The outermost array or object that holds nothing but `node`, or else `node` itself. */
function outermostWrapper(text: string, node: Node): Node {
  const container = entryOf(node).parent
  return container?.parent && holdsOnly(text, container, entryOf(node))
    ? outermostWrapper(text, container)
    : node
}

function ourHandlers(text: string, set: HookSet, event: string): Node[] {
  const entries = valueAt(text, ['hooks', event])?.children ?? []
  return entries
    .flatMap((entry) => member(entry, 'hooks')?.children ?? [entry])
    .filter((handler) => set.ownCommand.test(String(member(handler, 'command')?.value)))
}
