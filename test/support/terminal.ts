import type { Place } from './sandbox.js'

/** Runs a shell command on a pseudo-terminal, typing `keys`; returns all that was written to it. */
export function onTerminal(place: Place, command: string, keys = '') {
  const args =
    process.platform === 'linux'
      ? ['-qec', command, '/dev/null']
      : ['-q', '/dev/null', 'sh', '-c', command]
  const env = { TERM: 'xterm', ...place.env }
  return place.withEnv(env).run('script', args, keys).stdout
}

/** The lines that a terminal is left showing. It knows carriage return and erase-to-end-of-line. */
export function screenOf(output: string) {
  return output.split('\n').map((raw) => {
    let [line, column] = ['', 0]
    // eslint-disable-next-line no-control-regex
    for (const [token] of raw.matchAll(/\x1b\[[\d;?]*[a-zA-Z]|[^]/g)) {
      if (token === '\r') column = 0
      else if (token === '\x1b[K') line = line.slice(0, column)
      else if (token.length === 1) line = line.slice(0, column) + token + line.slice(++column)
    }
    return line
  })
}
