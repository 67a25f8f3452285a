// A file that we install whole ends with its checksum, which shows whether the user has edited it.
import { digest } from '../system/digest.js'
import { readIfPresent } from '../system/read-file.js'

export type CopyState = 'installed' | 'outdated' | 'edited' | 'absent'

const CHECKSUM_LINE = /\n(<!--|\/\/) Installed by git hop: \w+( -->)?\n$/

export function withChecksum(file: string, text: string): string {
  const remark = `Installed by git hop: ${digest(text).slice(0, 16)}`
  return `${text}\n${file.endsWith('.md') ? `<!-- ${remark} -->` : `// ${remark}`}\n`
}

/** How `file` compares with the text that would be installed now. */
export function stateOfCopy(file: string, wanted: string): CopyState {
  const present = readIfPresent(file)?.toString().replaceAll('\r\n', '\n')
  if (present === undefined) return 'absent'
  const text = present.replace(CHECKSUM_LINE, '')
  if (text === wanted) return 'installed'
  return present === withChecksum(file, text) ? 'outdated' : 'edited'
}
