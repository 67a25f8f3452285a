export interface ErrorDetails {
  /** The next step for the user, which is printed as a hint. */
  next: string
  /** Facts for programs, such as the paths concerned. `--json` prints them as `data`. */
  data?: unknown
  cause?: unknown
}

/** An expected failure. `code` is stable and snake_case; the class picks the exit code. */
export class CommandError extends Error {
  override readonly name: string = 'CommandError'
  readonly exitCode: number = 1
  readonly code: string
  readonly next: string
  readonly data: unknown

  constructor(code: string, message: string, { next, data, cause }: ErrorDetails) {
    super(message, cause === undefined ? {} : { cause })
    this.code = code
    this.next = next
    this.data = data
  }
}

export class UsageError extends CommandError {
  override readonly name = 'UsageError'
  override readonly exitCode = 2
}

export class ConflictError extends CommandError {
  override readonly name = 'ConflictError'
  override readonly exitCode = 20
}

export class RaceError extends CommandError {
  override readonly name = 'RaceError'
  override readonly exitCode = 21
}

export class CheckFailedError extends CommandError {
  override readonly name = 'CheckFailedError'
  override readonly exitCode = 22
}

/** The command stopped, because going on could lose or leak something. */
export class RefusedError extends CommandError {
  override readonly name = 'RefusedError'
  override readonly exitCode = 23
}

export class ProofError extends CommandError {
  override readonly name = 'ProofError'
  override readonly exitCode = 24
}

/** The work has passed its check, and waits for a person's approval. */
export class AwaitingReviewError extends CommandError {
  override readonly name = 'AwaitingReviewError'
  override readonly exitCode = 25
}

/** The `code` of a Node or SQLite error. */
export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code
  return typeof code === 'string' ? code : undefined
}

/** Whether the error proves that a path does not exist. One that cannot be read may still exist. */
export function isAbsence(error: unknown): boolean {
  const code = errorCode(error)
  return code === 'ENOENT' || code === 'ENOTDIR'
}

/** Runs `action`; undefined if the path that it needs is absent. */
export function unlessAbsent<T>(action: () => T): T | undefined {
  try {
    return action()
  } catch (error) {
    if (isAbsence(error)) return undefined
    throw error
  }
}

const SYSTEM_FAILURES: [pattern: RegExp, code: string, next: string][] = [
  [/^(ENOSPC|EDQUOT|SQLITE_FULL)/, 'disk_full', 'free some disk space, then run the command again'],
  [
    /^(EACCES|EPERM|EROFS|SQLITE_READONLY|SQLITE_CANTOPEN|SQLITE_PERM)/,
    'no_access',
    'give this process access to that path, then run the command again',
  ],
  [/^(EIO|SQLITE_IOERR)/, 'io_error', 'check the disk, then run the command again'],
  [/^SQLITE_(CORRUPT|NOTADB)/, 'database_damaged', "run 'doctor' to see what is damaged"],
  [
    /^(ERR_DLOPEN_FAILED|MODULE_NOT_FOUND)/,
    'not_built',
    "install git-hop-hyperion again, with its optional dependencies; in a clone, run 'npm run setup'",
  ],
]

/** libgit2's errors have no code, only the C library's message for it. */
const LIBRARY_WORDS: [words: string, code: string][] = [
  ['No space left on device', 'ENOSPC'],
  ['quota exceeded', 'EDQUOT'],
  ['Permission denied', 'EACCES'],
  ['Read-only file system', 'EROFS'],
  ['Input/output error', 'EIO'],
]

/** Gives any thrown value a code and a next step. */
export function toCommandError(error: unknown): CommandError {
  if (error instanceof CommandError) return error
  const message = error instanceof Error ? error.message : String(error)
  const cause = errorCode(error) ?? LIBRARY_WORDS.find(([words]) => message.endsWith(words))?.[1]
  const [, code, next] = SYSTEM_FAILURES.find(([kind]) => kind.test(cause ?? '')) ?? [
    undefined,
    'unexpected',
    "run the command again; if it fails again, run 'doctor' and report this message",
  ]
  return new CommandError(code, message, { next, cause: error })
}

/** Refuses a stored format that a later release wrote. */
export function requireFormat(found: number, supported: number, file: string): void {
  if (found <= supported) return
  throw new CommandError(
    'format_too_new',
    `'${file}' has format ${found}, and this release reads up to format ${supported}`,
    { next: 'upgrade git-hop-hyperion' },
  )
}
