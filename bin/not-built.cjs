// Under --ignore-scripts, npm installs a Git URL without building it, and reports success.
/* global module */
module.exports = (error) => {
  if (error.code !== 'MODULE_NOT_FOUND') throw error
  const message = 'this copy of git-hop-hyperion has not been built'
  const next =
    "install a tarball, or the Git URL without --ignore-scripts; in a clone, run 'npm run prepare'"
  if (process.argv.includes('--json')) {
    console.log(
      JSON.stringify({ ok: false, error: { code: 'not_built', message, next }, data: null }),
    )
  } else {
    console.error(`error: ${message}\nhint: ${next}`)
  }
  process.exit(1)
}
