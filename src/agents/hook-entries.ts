// Finds, adds and removes our hooks in the text of an agent's settings, and changes nothing else.
import type { Node } from 'jsonc-parser'
import type { Hook, HookSet } from './hook-commands.js'
import {
  appendTo,
  appendToList,
  containerAt,
  member,
  removeWithWrappers,
  valueAt,
} from './json-text.js'

export type HookAction = 'install' | 'uninstall' | 'status'
export type HookState = 'installed' | 'outdated' | 'absent'

/** One of our hooks, as a settings file has it. */
export interface FoundHook extends Hook {
  node: Node
  group: Node
  /** The index of its group in the event's list, and its own in that group. */
  position: [group: number, handler: number]
}

/** `outdated`: the text has some of our hooks, but not those that would be installed now. */
export function hookStateIn(text: string, set: HookSet): HookState {
  const found = findHooks(text, set)
  if (found.length === 0) return 'absent'
  const describe = (hooks: readonly Hook[]): string =>
    JSON.stringify(hooks.map(({ event, matcher, command }) => [event, matcher, command]).sort())
  return describe(found) === describe(set.hooks) ? 'installed' : 'outdated'
}

export function withHooks(original: string, set: HookSet): string {
  let text = withoutHooks(original, set)
  const isCursor = set.agent === 'cursor'
  const top = containerAt(text, [], 'object')
  if (isCursor && !member(top, 'version')) text = appendTo(text, top, 1, 'version')
  for (const { event, matcher, ...handler } of set.hooks) {
    const entry = isCursor ? handler : { hooks: [{ type: 'command', ...handler }] }
    text = appendToList(text, ['hooks', event], { matcher, ...entry })
  }
  return text
}

export function withoutHooks(text: string, set: HookSet): string {
  for (let hook; (hook = findHooks(text, set)[0]);) {
    // A group goes with its last hook, since its matcher then means nothing.
    const isAlone = hook.matcher !== undefined && hook.node.parent?.children?.length === 1
    text = removeWithWrappers(text, isAlone ? hook.group : hook.node)
  }
  return text
}

export function findHooks(text: string, { ownCommand }: HookSet): FoundHook[] {
  const found: FoundHook[] = []
  for (const property of valueAt(text, ['hooks'])?.children ?? []) {
    const [event, groups] = property.children ?? []
    for (const [groupIndex, group] of groups?.children?.entries() ?? []) {
      // Cursor has no groups: its lists hold the handlers themselves.
      for (const [index, node] of (member(group, 'hooks')?.children ?? [group]).entries()) {
        const command = String(member(node, 'command')?.value)
        if (!ownCommand.test(command)) continue
        found.push({
          event: event?.value,
          matcher: member(group, 'matcher')?.value,
          command,
          timeout: member(node, 'timeout')?.value,
          node,
          group,
          position: [groupIndex, index],
        })
      }
    }
  }
  return found
}
