import type { InferredOptionTypes, Options } from 'yargs'
import type { Caller } from '../git/repository/repository.js'
import type { StatusReader } from '../worktree/status/status.js'

export type ToolName = 'hop' | 'hyperion'

/** Everything that a command may know of the process that asked for it. */
export interface Context extends Caller {
  /** Which of the two streams are terminals. */
  terminal: { stdout: boolean; stderr: boolean }
  /** Returns false if the output's reader has gone. */
  stdout(text: string | Uint8Array): boolean | Promise<boolean> | void
  stderr(text: string | Uint8Array): void
  /** All of standard input. More than `limit` bytes is refused at once. */
  stdin(limit: number): Promise<Buffer>
  /** Answers "what changed?", from the resident server when there is one. */
  statusReader: StatusReader
  /** True where watchers outlive the command, so that setting them up pays. */
  longLived: boolean
  server: ServerControl
}

export interface ServerStatus {
  running: boolean
  pid?: number
  socket?: string
  /** Absent if the server does not answer. */
  memoryBytes?: number
}

export interface ServerControl {
  status(): Promise<ServerStatus>
  /** Ends all of the repository's servers. Returns the status from before. */
  stop(): Promise<ServerStatus>
  /** Has the server run a served command, and returns its `data`. Undefined if it did not. */
  run(argv: string[]): Promise<unknown>
}

export interface Outcome {
  /** What `--json` prints as `data`. */
  data: unknown
  /** Lines for stdout. Users' text in them has been made safe; see text.ts. */
  lines?: string[]
  /** Bytes for stdout, exactly as they are: a patch, a page. */
  raw?: string | Uint8Array
  /** Remarks for stderr. They are made safe when printed. */
  notes?: string[]
  /** Goes through Git's pager on a terminal. */
  paged?: boolean
  exitCode?: number
}

export interface Positional {
  describe: string
  required?: boolean
  /** Takes all the remaining words. */
  variadic?: boolean
  choices?: readonly string[]
}

type WordOf<P> = P extends { choices: readonly (infer Choice)[] } ? Choice : string

type PositionalValues<P extends PositionalSet> = {
  [Name in keyof P]: P[Name] extends { variadic: true }
    ? string[]
    : WordOf<P[Name]> | (P[Name] extends { required: true } ? never : undefined)
}

/** The part of yargs' description of an option that parsing, help and completion honour. */
export interface Option extends Pick<Options, 'alias' | 'default' | 'demandOption'> {
  type: 'string' | 'number' | 'boolean'
  describe: string
  choices?: readonly string[]
  conflicts?: string | readonly string[]
}

type OptionSet = Record<string, Option>
type PositionalSet = Record<string, Positional>

export type Arguments<
  O extends OptionSet = OptionSet,
  P extends PositionalSet = PositionalSet,
> = InferredOptionTypes<O> &
  PositionalValues<P> & {
    /** The words after `--`. */
    rest: string[]
    json: boolean
  }

/** A command's help and its handler. Parsing, man pages and completion all come from this. */
export interface Command<O extends OptionSet = OptionSet, P extends PositionalSet = PositionalSet> {
  name: string
  aliases?: readonly string[]
  summary: string
  description?: string
  /** Left out of help and completion: called by hooks, not by people. */
  hidden?: boolean
  /** Hands the terminal to another program, so no progress is drawn over it. */
  interactive?: boolean
  /**
   * Whether the server may run it, which pays for short work. A predicate must change nothing. A
   * command that is not served runs in the caller's process.
   */
  served?: true | ((args: Arguments<O, P>, context: Context) => Promise<boolean> | boolean)
  /** A second run changes nothing more, so the caller may repeat it if the server dies midway. */
  repeatable?: true
  positionals?: P
  options?: O
  /** Help's label for the words after `--`, such as `PATH…`. Without a label, none are allowed. */
  rest?: string
  examples: readonly (readonly [command: string, meaning: string])[]
  run(args: Arguments<O, P>, context: Context): Promise<Outcome>
}

export interface Tool {
  name: ToolName
  summary: string
  commands: readonly Command[]
  /** The same commands, under the headings that help gives them. */
  groups: Record<string, readonly Command[]>
}

/** The context for a command that another runs: it has no terminal, and cannot ask or print. */
export function withoutStreams(context: Context): Context {
  return {
    ...context,
    terminal: { stdout: false, stderr: false },
    stdout: () => {},
    stderr: () => {},
    stdin: async () => Buffer.alloc(0),
  }
}

export function defineCommand<const O extends OptionSet, const P extends PositionalSet>(
  command: Command<O, P>,
): Command {
  return command as unknown as Command
}
