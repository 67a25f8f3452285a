import { startInBackground } from '../../system/background.js'
import { CommandError } from '../../system/errors.js'
import type { Context } from '../command.js'

/** Does not wait: a browser that was not running yet stays for as long as its window. */
export function browse(file: string, { env }: Context): void {
  const browser =
    env.BROWSER?.split(':')[0] || (process.platform === 'darwin' ? 'open' : 'xdg-open')
  // Not in the caller's folder: a workspace that is some process's cwd is never reused.
  if (startInBackground({ argv: [browser, file], cwd: '/', env })) return
  throw new CommandError('no_browser', `cannot start '${browser}'`, {
    next: `open '${file}' yourself, or set BROWSER to a browser's program`,
    data: { file },
  })
}
