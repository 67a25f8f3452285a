// Finds credentials in text, with secretlint's recommended rules and a few patterns that they miss.
//
// The rules are called directly. Secretlint's own runner keeps a profiler entry for every call for
// as long as the process lives, and obeys `secretlint-disable` comments in the text.
import { digest } from './digest.js'

export interface Secret {
  /** Such as `github` or `privatekey`. */
  kind: string
  start: number
  end: number
}

type SecretPattern = [kind: string, pattern: RegExp]

const REDACTED = '[REDACTED]'

// Every secretlint rule in use needs one of these, so ordinary text never loads the rules.
const SECRETLINT_HINT =
  /secret_?access|:\/\/[^\s/]*@|x-oauth-basic|_authToken|npm_|xox.-|xapp-|hooks\.slack|T3BlbkFJ|sk-ant-|lin_api_|PRIVATE KEY|SG\.|shp(pa|ca|at|ss)_|gh[pousr]_|github_pat_|ops_ey/i

// `gcp` reads files from disk, and `filter-comments` is what would turn the others off.
const UNUSED_RULES = ['gcp', 'filter-comments']

/** Patterns that match only credentials. Where a pattern has a group, that alone is the secret. */
const CERTAIN_SECRETS: SecretPattern[] = [
  ['aws', /\b(?:AKIA|ASIA)(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}\b/dg],
  ['anthropic', /\bsk-ant-[a-z]{2,8}\d\d-[\w-]{40,}/dg],
  ['openai', /\bsk-(?:proj|svcacct|admin)-[\w-]{40,}/dg],
  ['gitlab', /\bglpat-[\w-]{20,}/dg],
  ['google', /\bAIza[\w-]{35}/dg],
  ['stripe', /\b[rs]k_live_\w{20,}/dg],
  [
    'privatekey',
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?=[^]{0,200}?[\w+/]{40})(?:[^]{0,16384}?-----END [A-Z ]{0,30}-----|[\w\s+/=:,\\-]*)/dg,
  ],
]

/** Patterns worth hiding in a prompt or a log, but too common in test code to stop a push. */
const LIKELY_SECRETS: SecretPattern[] = [
  ['password', /:\/\/[^\s/:@]{0,256}:([^\s/]{1,256})@/dg],
  ['token', /\b(?:gh[pousr]_|github_pat_|npm_(?=[a-zA-Z0-9]{30})|sk-(?=\w{32}))\w{20,}/dg],
  ['jwt', /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/dg],
  ['header', /\bauthorization["']?: ?["']?(?:bearer|basic|token) ([\w.~+/=-]{12,})/dgi],
  [
    'assignment',
    /(?:password|passwd|secret|token|(?:api|access|secret)[_-]?key)["']? ?[=:] ?["']?((?=[\w+/.-]{0,64}\d)[\w+/=.-]{16,})/dgi,
  ],
]

/** A line of a hunk, or the line that its heading quotes. It may be indented, or a string in code. */
const BASE64_LINE =
  /(?<=^|\n)(?:[-+ ]|@@ [^@\n]* @@ )[ \t"'`]*([A-Za-z\d+/=]+)(?:(?:\\r)?\\n)?(?:["'`,; \\\r]["'`,;+ \\\r]*)?(?:\n|$)/dg
const SHORTEST_KEY_LINE = 60

/** The credentials in a file's content, sorted by position. */
export async function findSecrets(text: string): Promise<Secret[]> {
  return mergeOverlapping([...matches(text, CERTAIN_SECRETS), ...(await askSecretlint(text))])
}

/**
 * The text with everything that may be a credential replaced. Given `from` and `to`, only that part
 * is returned, and a credential that lies across its edge is still hidden.
 */
export async function redact(text: string, from = 0, to = text.length): Promise<string> {
  return hide(text, await possibleSecrets(text), from, to)
}

/**
 * As `redact`, for the hunks of a patch, up to `to`. Every line stays and keeps its sign, and every
 * hunk its numbers, so that the lines after a key are still counted right.
 */
export async function redactHunks(hunks: string, to: number): Promise<string> {
  const parts = (await possibleSecrets(hunks)).flatMap(({ kind, start, end }) => {
    const firstLine = hunks.lastIndexOf('\n', start) + 1
    const lines = hunks.slice(firstLine, end).matchAll(/(?:@@ [^@\n]* @@|[^\n])([^\n]*)/dg)
    return Array.from(lines, ({ indices }) => {
      const [from, until] = indices![1]!
      return { kind, start: Math.max(start, firstLine + from), end: firstLine + until }
    }).filter((part) => part.start < part.end)
  })
  return hide(hunks, mergeOverlapping([...parts, ...keyLines(hunks)]), 0, to)
}

/**
 * A hunk can show the middle or the end of a private key, without the line that says what it is. So
 * a run of lines that hold only base64 is hidden if one is long and random, or if a key's end follows.
 */
function keyLines(hunks: string): Secret[] {
  const runs: Secret[][] = []
  let nextLine: number | undefined
  for (const { index, 0: line, indices } of hunks.matchAll(BASE64_LINE)) {
    if (index !== nextLine) runs.push([])
    const [start, end] = indices![1]!
    runs.at(-1)!.push({ kind: 'privatekey', start, end })
    nextLine = index + line.length
  }
  const isRandom = ({ start, end }: Secret): boolean =>
    end - start >= SHORTEST_KEY_LINE &&
    [/[a-z]/, /[A-Z]/, /[\d+]/].every((kind) => kind.test(hunks.slice(start, end)))
  const endsKey = ({ end }: Secret): boolean =>
    /^[^\n]*\n[^\n]*-----END [A-Z ]*PRIVATE KEY/.test(hunks.slice(end, end + 200))
  return runs.filter((run) => run.some(isRandom) || endsKey(run.at(-1)!)).flat()
}

async function possibleSecrets(text: string): Promise<Secret[]> {
  return mergeOverlapping([...(await findSecrets(text)), ...matches(text, LIKELY_SECRETS)])
}

function hide(text: string, secrets: Secret[], from: number, to: number): string {
  let redacted = ''
  for (const { start, end } of secrets) {
    if (end <= from || start >= to) continue
    redacted += text.slice(from, start) + REDACTED
    from = end
  }
  return redacted + text.slice(from, to)
}

function matches(text: string, patterns: SecretPattern[]): Secret[] {
  return patterns.flatMap(([kind, pattern]) =>
    Array.from(text.matchAll(pattern), ({ indices }) => {
      const [start, end] = indices!.at(-1)!
      return { kind, start, end }
    }),
  )
}

interface SecretlintReport {
  /** The values that the rule would print. */
  message: Record<string, unknown>
  range: [number, number]
}

async function askSecretlint(content: string): Promise<Secret[]> {
  if (!SECRETLINT_HINT.test(content)) return []
  const preset = await import('@secretlint/secretlint-rule-preset-recommend')
  const found: Secret[] = []
  for (const rule of preset.rules) {
    const kind = rule.meta.id.replace('@secretlint/secretlint-rule-', '')
    if (UNUSED_RULES.includes(kind)) continue
    const context = {
      createTranslator: () => (_id: string, values: unknown) => values ?? {},
      report: ({ message, range: [start, end] }: SecretlintReport) => {
        // Some rules give a range that stops short of the value that they found.
        for (const value of Object.values(message).map(String)) {
          const at = content.slice(start, end + value.length).indexOf(value)
          if (at >= 0) end = Math.max(end, start + at + value.length)
        }
        found.push({ kind, start, end })
      },
    }
    // The npm rule looks for `_authToken` only in a file of this name.
    await rule.create(context as never, {}).file?.({ content, filePath: '.npmrc' } as never)
  }
  return found
}

function mergeOverlapping(secrets: Secret[]): Secret[] {
  const merged: Secret[] = []
  for (const secret of secrets.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1)
    if (last && secret.start <= last.end) last.end = Math.max(last.end, secret.end)
    else merged.push(secret)
  }
  return merged
}

/** A session's name as it is stored and looked up: its digest, if it holds a credential. */
export async function storableName(name: string): Promise<string> {
  return (await redact(name)) === name ? name : digest(name)
}
