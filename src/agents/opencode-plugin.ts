// opencode has no hooks in its settings. It gets a copy of our plugin, which calls the same command.
import { readFileSync } from 'node:fs'
import { RefusedError } from '../system/errors.js'
import { packageFile } from '../system/package.js'
import { stateOfCopy, withChecksum } from './checksummed-copy.js'
import { turnHookWords } from './hook-commands.js'
import type { HookFormat } from './hook-settings.js'

const COMMAND_LINE = /^const COMMAND = (\[.*\])$/m

export const opencodePlugin: HookFormat = {
  agent: 'opencode',
  state({ file }) {
    const state = stateOfCopy(file, pluginText())
    return state === 'edited' ? 'outdated' : state
  },
  add({ file }) {
    refuseIfEdited(file)
    return withChecksum(file, pluginText())
  },
  remove({ file }) {
    refuseIfEdited(file)
    return ''
  },
  programs({ text }) {
    const words = COMMAND_LINE.exec(text)?.[1]?.match(/"\/(?:[^"\\]|\\.)*"/g) ?? []
    return words.map((word) => JSON.parse(word) as string)
  },
}

function pluginText(): string {
  const command = `const COMMAND = ${JSON.stringify(turnHookWords('opencode'))}`
  const text = readFileSync(packageFile('hooks', 'opencode-plugin.js'), 'utf8')
  return text.replace(COMMAND_LINE, () => command)
}

function refuseIfEdited(file: string): void {
  if (stateOfCopy(file, pluginText()) !== 'edited') return
  throw new RefusedError('plugin_edited', `'${file}' was edited`, {
    next: 'keep it, or delete it and run the command again',
  })
}
