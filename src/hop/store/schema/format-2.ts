/** The migration of hop.db from format 1 to format 2. */
export const FORMAT_2 = `
-- The state whose files Hop last wrote into the root, until the branch and the index follow.
ALTER TABLE marker ADD COLUMN unprojected_id TEXT REFERENCES states (id);
UPDATE marker SET unprojected_id = (
  SELECT iif(event = 'root.written', subject, NULL) FROM audit
  WHERE event IN ('root.written', 'root.projected') ORDER BY seq DESC LIMIT 1
);

-- Each folder outside the checkout that has held worktrees, and so may hold trash.
CREATE TABLE homes (path TEXT PRIMARY KEY) STRICT;
INSERT INTO homes SELECT DISTINCT home FROM trees WHERE home IS NOT NULL;

-- States whose refs were deleted, so that Git can drop their content.
CREATE TABLE forgotten (state_id TEXT PRIMARY KEY REFERENCES states (id)) STRICT`
