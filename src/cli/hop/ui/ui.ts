import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { findRoot } from '../../../hop/project.js'
import { DEFAULT_LIMIT } from '../../../hop/views/report.js'
import { errorCode, UsageError } from '../../../system/errors.js'
import { type Context, defineCommand } from '../../command.js'
import { browse } from '../../report/browse.js'
import { limitOption } from '../views/layout.js'
import type { Site } from './server.js'

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

export const uiCommand = defineCommand({
  name: 'ui',
  summary: 'Watch attempts and turns in a browser, and approve, cancel or undo them',
  description:
    'Serves a live page on the loopback interface until you press Ctrl-C. Whoever has its ' +
    'address, which holds a secret, can do all that the page does. On a terminal it opens the page ' +
    'in $BROWSER, or else the default browser.',
  options: {
    open: { type: 'boolean', describe: 'Open the page in a browser; --no-open does not' },
    port: { type: 'number', describe: 'The port to listen on; by default, any free one' },
    ...limitOption(DEFAULT_LIMIT),
  },
  interactive: true,
  examples: [
    ['git hop ui', 'Watch and decide'],
    [
      'git hop ui --no-open --port 7007',
      "On a machine that you reach by 'ssh -L 7007:127.0.0.1:7007'",
    ],
  ],
  // The command's outcome is printed at once. The open port then keeps the process alive.
  async run({ open, port = 0, limit }, context) {
    requireWholeNumber('port', port, 65_535)
    requireWholeNumber('limit', limit, Number.MAX_SAFE_INTEGER)
    const { gitDir } = findRoot(context)
    const site = await (await import('./server.js')).serve(context, { port, limit })
    for (const signal of ENDING_SIGNALS) process.once(signal, site.close)
    const notes = (open ?? context.terminal.stdout) ? openInBrowser(site, gitDir, context) : []
    notes.push('keep this address to yourself; Ctrl-C ends the page')
    return { data: { url: site.url }, lines: [site.url], notes }
  },
})

function requireWholeNumber(option: string, value: number, largest: number): void {
  if (Number.isInteger(value) && value >= 0 && value <= largest) return
  throw new UsageError('usage', `'${value}' is not a valid ${option}`, {
    next: `give --${option} a whole number${option === 'port' ? ` up to ${largest}` : ', or 0 for no limit'}`,
  })
}

/**
 * Other users can read a program's arguments, so the browser is not given the address, but a
 * private file that leads there. Returns notes for the user.
 */
function openInBrowser({ url, port, visited }: Site, folder: string, context: Context): string[] {
  const file = join(folder, `hop-ui-${port}.html`)
  const remove = (): void => rmSync(file, { force: true })
  try {
    remove()
    const page = `<!doctype html><meta http-equiv="refresh" content="0; url=${url}">\n`
    writeFileSync(file, page, { mode: 0o600, flag: 'wx' })
    process.once('exit', remove)
    void visited.then(remove)
    browse(file, context)
    return []
  } catch (error) {
    if (!errorCode(error)) throw error
    return [`warning: ${(error as Error).message}; open the address yourself`]
  }
}
