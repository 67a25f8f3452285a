// Text for a terminal: escapes, so that users' text cannot move the cursor or forge output; colours.
import picocolors from 'picocolors'
import type { Context } from './command.js'

const UNSAFE = /[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu
const NAMED: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }

/** The text as one line, with control characters and stray bytes spelled out. */
export function safe(text: string): string {
  return text.replace(UNSAFE, (character) => {
    const code = character.charCodeAt(0)
    const isByte = code <= 0xff || (code >= 0xdc80 && code <= 0xdcff)
    const spelled = isByte
      ? `\\x${(code & 0xff).toString(16).padStart(2, '0')}`
      : `\\u${code.toString(16)}`
    return NAMED[character] ?? spelled
  })
}

/** As `safe`, but line breaks and tabs stay. */
export function safeBlock(text: string): string {
  return text.replace(/[^\n\t]+/g, safe)
}

/** A path for stdout. A shell that reads it, as in `cd "$(…)"`, needs it exactly as it is. */
export function safeOnTerminal(path: string, { terminal }: Context): string {
  return terminal.stdout ? safe(path) : path
}

/** A note for stderr. Its later lines are indented, so that none can pass for another note. */
export function formatNote(text: string): string {
  return `${safeBlock(text).replace(/\n(?=\S)/g, '\n  ')}\n`
}

/** JSON with even those control characters escaped that `JSON.stringify` lets through. */
export function safeJson(value: unknown, indent?: number): string {
  const escape = (character: string): string =>
    character === '\n' ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  return JSON.stringify(value, null, indent).replace(UNSAFE, escape)
}

export type Colours = ReturnType<typeof picocolors.createColors>

export function coloursFor({ terminal, env }: Context): Colours {
  return picocolors.createColors(terminal.stdout && !env.NO_COLOR && env.TERM !== 'dumb')
}

/** A line of a hunk, coloured by its first character. */
export function colourHunkLine({ cyan, green, red }: Colours, line: string): string {
  const colour = { '@': cyan, '+': green, '-': red }[line.charAt(0)]
  return colour ? colour(line) : line
}
