// Preloaded into a command under test: dies by SIGKILL just before or after one of its renames.
/* eslint-disable @typescript-eslint/no-require-imports, no-undef */
const fs = require('node:fs')
const Module = require('node:module')

const { KILL_BEFORE_RENAME, KILL_AFTER_RENAME } = process.env

function fatal(rename) {
  return (...args) => {
    const to = String(args.findLast((arg) => typeof arg !== 'number')).replace(/\0$/, '')
    if (to === KILL_BEFORE_RENAME) process.kill(process.pid, 'SIGKILL')
    const result = rename(...args)
    if (to === KILL_AFTER_RENAME) process.kill(process.pid, 'SIGKILL')
    return result
  }
}

fs.renameSync = fatal(fs.renameSync)

// libgit2 renames a private ref out of sight, just after a note of it has been written.
const { writeFileSync } = fs
fs.writeFileSync = (file, ...rest) => fatal(() => writeFileSync(file, ...rest))(file)

// A file that exists is replaced by a swap, which goes through the C library and not through Node.
const load = Module._load
Module._load = (name, ...rest) => {
  const loaded = load(name, ...rest)
  if (name !== 'koffi') return loaded
  const watched = (library) => ({
    func: (prototype) =>
      prototype.includes(' rename') ? fatal(library.func(prototype)) : library.func(prototype),
  })
  return { ...loaded, load: (path) => watched(loaded.load(path)) }
}
