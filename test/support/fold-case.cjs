// Preloaded, makes `node:fs` fold the case and accents of names under FOLD_CASE_IN, as macOS does.
const fs = process.getBuiltinModule('node:fs')
const top = `${process.env.FOLD_CASE_IN}/`
const { readdirSync } = fs

const fold = (name) => name.normalize().toLowerCase()

function spelt(given) {
  const path = given instanceof Uint8Array ? given.toString() : given
  if (typeof path !== 'string' || !path.startsWith(top)) return given
  const enter = (directory, name) => {
    let names = []
    try {
      names = readdirSync(directory)
    } catch {
      // The call itself will fail.
    }
    return `${directory}/${names.find((each) => fold(each) === fold(name)) ?? name}`
  }
  return path.slice(top.length).split('/').reduce(enter, top.slice(0, -1))
}

for (const name of ['lstat', 'open', 'readdir', 'unlink', 'rmdir', 'mkdir', 'chmod']) {
  const call = fs[`${name}Sync`]
  fs[`${name}Sync`] = (path, ...rest) => call(spelt(path), ...rest)
}
const { renameSync } = fs
fs.renameSync = (from, to) => renameSync(spelt(from), spelt(to))
