import { writeFileSync } from 'node:fs'
import { commandReference } from './manual/reference.js'

writeFileSync('docs/cli.md', await commandReference())
