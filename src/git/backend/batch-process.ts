// A Git command that stays, and answers request after request. It starts at the first request. It
// holds this process open only while an answer is due, and ends when its stdin closes: after an idle
// minute, or with this process. It runs in `/`, so it never counts as a user of a workspace.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import type { Socket } from 'node:net'
import { statStamp } from '../../system/read-file.js'
import type { Environment } from '../repository/discovery.js'
import { gitFailure, gitMissing } from '../repository/run-sync.js'

/** Given the start of an answer, its whole length; undefined if that does not show yet. */
export type AnswerLength = (start: Buffer) => number | undefined

interface Request {
  input: string | Buffer
  resolve(answer: Buffer): void
  reject(error: Error): void
  wasRepeated?: boolean
}

const IDLE_MS = 60_000

export const oneLine: AnswerLength = (start) => start.indexOf('\n') + 1 || undefined

export class BatchProcess {
  private child: ChildProcessWithoutNullStreams | undefined
  private packsAtStart = ''
  private idleTimer: NodeJS.Timeout | undefined
  private readonly waiting: Request[] = []

  constructor(
    private readonly args: string[],
    private readonly env: Environment,
    /** Git remembers which objects its packs hold, so a change here calls for a new process. */
    private readonly packFolder: string,
    private readonly answerLength = oneLine,
  ) {}

  /** A request must do no harm if it is sent twice. */
  ask(input: string | Buffer): Promise<Buffer> {
    return new Promise((resolve, reject) => this.send({ input, resolve, reject }))
  }

  private send(request: Request): void {
    if (this.waiting.length === 0 && this.packsAtStart !== statStamp(this.packFolder)) this.stop()
    this.child ??= this.start()
    if (this.waiting.push(request) === 1) this.setBusy(true)
    this.child.stdin.write(request.input)
  }

  private start(): ChildProcessWithoutNullStreams {
    this.packsAtStart = statStamp(this.packFolder)
    const child = spawn('git', this.args, { cwd: '/', env: this.env })
    let stderr = ''
    let spawnFailure: Error | undefined
    child.on('error', (error) => (spawnFailure = gitMissing(error.message)))
    // A write to a Git that has died is reported when it closes.
    child.stdin.on('error', () => {})
    child.stderr.on('data', (text) => (stderr = (stderr + text).slice(-4000)))
    child.stdout.on('data', this.answerReader())
    child.on('close', (_, signal) => {
      if (this.child === child) this.recover(signal, spawnFailure ?? gitFailure(this.args, stderr))
    })
    return child
  }

  /** Cuts the output into answers. The pieces of a long answer are joined only once. */
  private answerReader(): (piece: Buffer) => void {
    let pieces: Buffer[] = []
    let missing = 0
    return (piece) => {
      pieces.push(piece)
      if ((missing -= piece.length) > 0) return
      let output = Buffer.concat(pieces)
      let length: number | undefined
      while ((length = this.answerLength(output)) !== undefined && length <= output.length) {
        this.waiting.shift()?.resolve(output.subarray(0, length))
        output = output.subarray(length)
      }
      pieces = [output]
      missing = (length ?? 0) - output.length
      if (this.waiting.length === 0) this.setBusy(false)
    }
  }

  /** When Git dies, the request in hand fails, unless a signal did it. The rest are sent again. */
  private recover(signal: string | null, failure: Error): void {
    this.child = undefined
    const [first, ...others] = this.waiting.splice(0)
    if (first && signal && !first.wasRepeated) this.send({ ...first, wasRepeated: true })
    else first?.reject(failure)
    for (const request of others) this.send(request)
  }

  private setBusy(isBusy: boolean): void {
    const { child } = this
    if (!child) return
    for (const handle of [child, ...(child.stdio as unknown as Socket[])]) {
      if (isBusy) handle.ref()
      else handle.unref()
    }
    clearTimeout(this.idleTimer)
    if (!isBusy) this.idleTimer = setTimeout(() => this.stop(), IDLE_MS).unref()
  }

  private stop(): void {
    this.child?.stdin.end()
    this.child = undefined
  }
}
