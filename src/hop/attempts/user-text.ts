// The text that users give Hop: how much is taken, and in what form it is stored.
import { UsageError } from '../../system/errors.js'
import { redact } from '../../system/secrets.js'

/** The largest size of each kind of text, in bytes of UTF-8. */
export const LIMITS = {
  prompt: 2 ** 20,
  answer: 2 ** 20,
  summary: 2 ** 14,
  reason: 2 ** 14,
  agent: 200,
  session: 500,
} as const

type TextKind = keyof typeof LIMITS

/** The text with plain line ends, no blank edges and no credentials. It may not be empty. */
export async function storableText(kind: TextKind, text: string): Promise<string> {
  return redact(cleanText(kind, text))
}

export function cleanText(kind: TextKind, text: string): string {
  const refuse = (code: string, why: string, next: string): never => {
    throw new UsageError(code, `the ${kind} ${why}`, { next })
  }
  if (Buffer.byteLength(text) > LIMITS[kind]) {
    refuse('too_long', `is longer than ${LIMITS[kind]} bytes`, 'shorten it')
  }
  if (text.includes('\0')) refuse('not_text', 'holds a NUL byte', 'give it as UTF-8 text')
  const cleaned = text.replace(/\r\n?/g, '\n').trim()
  if (!cleaned) refuse('empty_text', 'is empty', `give the ${kind} some text`)
  // An agent's name becomes one line of a commit message.
  if (kind === 'agent' && /\p{Cc}/u.test(cleaned)) {
    refuse('not_text', 'holds a control character', "name it in one line, such as 'claude'")
  }
  return cleaned
}
