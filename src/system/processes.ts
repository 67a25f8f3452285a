import { readdirSync, readlinkSync } from 'node:fs'

/**
 * Looks at every process that this user may see, and returns a way to ask which of them has its
 * working directory, or an open file, in some folder.
 */
export async function findUsers(): Promise<(folder: string) => number | undefined> {
  const open = process.platform === 'linux' ? fromProc() : await fromLsof()
  return (folder) => open.find(([, path]) => `${path}/`.startsWith(`${folder}/`))?.[0]
}

type OpenPath = [pid: number, path: string]

function fromProc(): OpenPath[] {
  const open: OpenPath[] = []
  for (const pid of readdirSync('/proc').filter((name) => /^\d/.test(name))) {
    const cwd = ifVisible(() => readlinkSync(`/proc/${pid}/cwd`))
    if (cwd === undefined) continue
    open.push([Number(pid), cwd])
    for (const fd of ifVisible(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      open.push([Number(pid), ifVisible(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? ''])
    }
  }
  return open
}

async function fromLsof(): Promise<OpenPath[]> {
  const { execa } = await import('execa')
  const args = ['-nPw', '-F', 'pn', '-u', String(process.getuid?.())]
  const { stdout } = await execa('/usr/sbin/lsof', args, { reject: false })
  let pid = 0
  return stdout.split('\n').flatMap((line): OpenPath[] => {
    if (line.startsWith('p')) pid = Number(line.slice(1))
    return line.startsWith('n') ? [[pid, line.slice(1)]] : []
  })
}

/** A process may belong to another user, or end while we look. */
function ifVisible<T>(look: () => T): T | undefined {
  try {
    return look()
  } catch {
    return undefined
  }
}
