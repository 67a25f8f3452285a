// The entry point of the server's process.
import { loadMain } from './load-main.js'

const [stem, commonDir] = process.argv.slice(2)
void loadMain().serve({ stem: stem!, commonDir: commonDir! })
