// The entry point of the server's process.
import { loadMain } from './load-main.js'

void loadMain().serve(JSON.parse(process.argv[2]!))
