// Commands are started and timed by one long-lived bash. Node would add the cost of forking its
// own heap to every figure.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { shellQuoted as quote } from '../../src/system/shell-word.js'

export interface Ran {
  ms: number
  stdout: string
}

export class Shell {
  private readonly bash: ChildProcessWithoutNullStreams
  private readonly lines: AsyncIterator<string>

  constructor(
    private readonly scratch: string,
    readonly env: Record<string, string>,
  ) {
    this.bash = spawn('bash', ['--norc'], { env })
    this.lines = createInterface({ input: this.bash.stdout })[Symbol.asyncIterator]()
  }

  /** Throws unless the script succeeds. */
  async run(cwd: string, script: string): Promise<Ran> {
    const [out, err] = [`${this.scratch}/stdout`, `${this.scratch}/stderr`]
    this.bash.stdin.write(
      `cd ${quote(cwd)}; rm -f ${quote(out)}; a=$EPOCHREALTIME; { ${script}\n} </dev/null >${quote(out)} 2>${quote(err)}; ` +
        's=$?; b=$EPOCHREALTIME; echo "$s $a $b"\n',
    )
    const [status, start, end] = String((await this.lines.next()).value)
      .split(' ')
      .map(Number)
    const stdout = readFileSync(out, 'utf8').trim()
    if (status !== 0)
      throw new Error(`${script.slice(0, 200)}: ${readFileSync(err, 'utf8')}${stdout}`)
    if (!start || !end) throw new Error('the benchmark needs bash 5 or newer')
    return { ms: 1000 * (end - start), stdout }
  }

  close(): void {
    this.bash.stdin.end()
  }
}
