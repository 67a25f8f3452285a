// Imported, each of tap's hundreds of modules passes through two loaders, which costs every test
// file more than half a second. Required, they do not.
import { createRequire } from 'node:module'

export default createRequire(import.meta.url)('tap')
