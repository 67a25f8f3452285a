// Preloaded into a command under test: dies by SIGKILL just before or after one of its renames.
// eslint-disable-next-line @typescript-eslint/no-require-imports, no-undef
const fs = require('node:fs')

const { KILL_BEFORE_RENAME, KILL_AFTER_RENAME } = process.env
const rename = fs.renameSync
fs.renameSync = (from, to) => {
  if (String(to) === KILL_BEFORE_RENAME) process.kill(process.pid, 'SIGKILL')
  rename(from, to)
  if (String(to) === KILL_AFTER_RENAME) process.kill(process.pid, 'SIGKILL')
}
