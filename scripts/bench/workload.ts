// The repository, and the attempts that are made on it.
import { strict as assert } from 'node:assert'
import { createHash } from 'node:crypto'
import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { shellQuoted as quote } from '../../src/system/shell-word.js'
import type { Shell } from './shell.js'

export interface Attempt {
  edited: string[]
  created: string
  deleted: string
  /** The line that it adds. */
  mark: string
}

interface Steps {
  checkpoint(): Promise<unknown>
  rollback(attempt: Attempt): Promise<unknown>
}

/** Agents run other programs between two of our commands, which leaves the caches cold. */
const LOOK = 'git diff >/dev/null'
const UNCOMMITTED =
  'git -c diff.autoRefreshIndex=false diff HEAD | cksum && git ls-files -zo --exclude-standard | xargs -0r cksum'
const FILES_IN_A_DIRECTORY = 10
const DIRECTORIES_IN_A_DIRECTORY = 20

export class Workload {
  private attempts = 0

  private constructor(
    readonly shell: Shell,
    readonly root: string,
    readonly files: string[],
    private readonly commit: string,
  ) {}

  /** Source files of 1 to 4 KB, in a pack that has delta chains, as real packs do. */
  static async generate(shell: Shell, root: string, count: number): Promise<Workload> {
    const stream = openSync(`${root}.import`, 'w')
    writeFileSync(
      stream,
      'commit refs/heads/main\ncommitter B <b@example.com> 1700000000 +0000\ndata 5\nfirst\n',
    )
    for (let number = 0; number < count; number++) {
      const text = sourceOf(number)
      writeFileSync(stream, `M 100644 inline ${pathOf(number)}\ndata ${text.length}\n${text}\n`)
    }
    closeSync(stream)
    const importing = `git fast-import --quiet <${quote(`${root}.import`)} && rm ${quote(`${root}.import`)}`
    await shell.run(
      dirname(root),
      `git init -q ${quote(root)} && cd ${quote(root)} && ${importing}  && git reset -q --hard`,
    )
    return Workload.open(shell, root)
  }

  /** A copy of a real checkout, with whatever is installed in it. */
  static async copy(shell: Shell, root: string, source: string): Promise<Workload> {
    await shell.run(
      dirname(root),
      `cp -a ${quote(source)} ${quote(root)} && cd ${quote(root)} && git checkout -q -B main && git config hop.autoPush false`,
    )
    return Workload.open(shell, root)
  }

  private static async open(shell: Shell, root: string): Promise<Workload> {
    const listing = (await shell.run(root, 'git ls-files --stage -z')).stdout.split('\0')
    const ignored = new Set(
      (await shell.run(root, 'git ls-files -z -ci --exclude-standard')).stdout.split('\0'),
    )
    const files = listing
      .filter((line) => /^100644 .*\t[\w/.-]+\.(ts|js|c|h|py|go|rs|md)$/.test(line))
      .map((line) => line.split('\t')[1]!)
      .filter((path) => !ignored.has(path) && !path.includes('node_modules/'))
    const workload = new Workload(
      shell,
      root,
      files,
      (await shell.run(root, 'git rev-parse HEAD')).stdout,
    )
    await workload.settle()
    return workload
  }

  /** Ten edits, one new file and one deletion, different ones each time. Then it runs `then`. */
  async attempt(cwd = this.root, then = ':'): Promise<Attempt> {
    const number = this.attempts++
    const chosen = new Set<string>()
    for (let draw = 0; chosen.size < 11; draw++) {
      const path = this.files[digest(`${number} ${draw}`).readUInt32BE() % this.files.length]!
      if (existsSync(`${cwd}/${path}`)) chosen.add(path)
    }
    const [deleted, ...edited] = [...chosen] as [string, ...string[]]
    const attempt = {
      edited,
      deleted,
      created: join(dirname(edited[0]!), `new${number}.ts`),
      mark: `// attempt ${number}`,
    }
    const writes = [...edited, attempt.created].map(
      (path) => `echo ${quote(attempt.mark)} >>${quote(path)}`,
    )
    await this.shell.run(cwd, [...writes, `rm ${quote(deleted)}`, then].join(' && '))
    return attempt
  }

  assertApplied({ edited, created, deleted, mark }: Attempt): void {
    for (const path of [...edited, created])
      assert(readFileSync(`${this.root}/${path}`, 'utf8').includes(`${mark}\n`), path)
    assert(!existsSync(`${this.root}/${deleted}`), deleted)
  }

  /**
   * One round of real use: an attempt that stays, a checkpoint, another attempt, and a rollback,
   * which must give the first attempt's result. So uncommitted work piles up from round to round.
   */
  async round(steps: Steps, { cwd = this.root, then = LOOK } = {}): Promise<void> {
    await this.attempt(cwd, LOOK)
    const kept = (await this.shell.run(cwd, UNCOMMITTED)).stdout
    await steps.checkpoint()
    await steps.rollback(await this.attempt(cwd, then))
    assert.equal((await this.shell.run(cwd, UNCOMMITTED)).stdout, kept)
  }

  /** Leaves the index as it is, so that the check costs the next round nothing. */
  async assertClean(): Promise<void> {
    assert.equal(
      (await this.shell.run(this.root, 'git --no-optional-locks status --porcelain')).stdout,
      '',
    )
  }

  async dropUncommitted(): Promise<void> {
    await this.shell.run(this.root, 'git reset -q --hard && git clean -qfd')
    await this.settle()
  }

  /** Back to the first commit, with no trace of either tool. */
  async reset(): Promise<void> {
    const refs =
      "git for-each-ref --format='delete %(refname)' refs/hop refs/hyperion | git update-ref --stdin"
    await this.shell.run(
      this.root,
      `git hop server stop && rm -rf "$PWD.hop" .git/hop .git/hyperion .hyperion && git worktree prune && ${refs} && git reset -q --hard ${this.commit} && git clean -qfd`,
    )
    await this.settle()
  }

  /** No racy index entries, and no writes pending, to charge to whoever comes next. */
  async settle(): Promise<void> {
    await this.shell.run(this.root, 'sleep 1 && git status --porcelain && sync -f .')
  }
}

function pathOf(number: number): string {
  let path = `file${number}.ts`
  let directory = Math.floor(number / FILES_IN_A_DIRECTORY)
  do path = `dir${directory % DIRECTORIES_IN_A_DIRECTORY}/${path}`
  while ((directory = Math.floor(directory / DIRECTORIES_IN_A_DIRECTORY)) > 0)
  return `src/${path}`
}

/** As in real code, the lines have a common shape but no two files are near copies. */
function sourceOf(number: number): string {
  const size = 1024 + (digest(`${number}`).readUInt16BE() % 3072)
  const words = createHash('shake128', { outputLength: size })
    .update(`${number}`)
    .digest('hex')
    .match(/.{6}/g)!
  let text = ''
  while (text.length < size) text += `let v${words.pop()} = f${words.pop()}(x${words.pop()})\n`
  return text
}

function digest(text: string): Buffer {
  return createHash('sha1').update(text).digest()
}
