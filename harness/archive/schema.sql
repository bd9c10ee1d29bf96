-- Rows are only ever added, except that a run's settings, seconds and stop change. Dates are UTC.

-- One search on one problem. Its times compare with another's only if problem_json, gpu, time_source, size and allow
-- agree.
CREATE TABLE runs (
    id           INTEGER PRIMARY KEY,
    created      TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    whet_version TEXT NOT NULL,
    problem      TEXT NOT NULL,
    problem_json TEXT NOT NULL,
    gpu          TEXT NOT NULL,
    time_source  TEXT NOT NULL CHECK (time_source IN ('modelled', 'measured')),
    size         TEXT NOT NULL,
    allow        TEXT NOT NULL,           -- none, or the lower precision that was permitted
    settings     TEXT NOT NULL,           -- JSON, as of the latest resume
    seconds      REAL NOT NULL DEFAULT 0, -- spent running, over all resumes
    stop         TEXT                     -- why it ended; NULL while it runs, or if it was killed
);

CREATE TABLE prompts (
    id      INTEGER PRIMARY KEY,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    run     INTEGER NOT NULL REFERENCES runs,
    text    TEXT NOT NULL
);
CREATE INDEX prompts_by_run ON prompts (run);

CREATE TABLE replies (
    id               INTEGER PRIMARY KEY,
    created          TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    prompt           INTEGER NOT NULL REFERENCES prompts,
    model            TEXT NOT NULL,
    finish           TEXT NOT NULL,    -- complete, truncated or refused
    input_tokens     INTEGER NOT NULL, -- all four are 0 if the provider did not say
    output_tokens    INTEGER NOT NULL,
    cached_tokens    INTEGER NOT NULL,
    reasoning_tokens INTEGER NOT NULL,
    cost_usd         REAL,             -- NULL if the price is not known
    seconds          REAL NOT NULL,
    text             TEXT NOT NULL,
    thoughts         TEXT NOT NULL
);
CREATE INDEX replies_by_prompt ON replies (prompt);

CREATE TABLE candidates (
    id          INTEGER PRIMARY KEY,
    created     TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    run         INTEGER NOT NULL REFERENCES runs,
    origin      TEXT NOT NULL,                 -- reference, starting_kernel, tuner or model
    model       TEXT,                          -- NULL for a starting point
    reply       INTEGER REFERENCES replies,
    repeats     INTEGER REFERENCES candidates, -- the run's first with this source, whose verdicts it takes
    source_hash INTEGER NOT NULL,
    source      TEXT NOT NULL                  -- empty if the reply held no code
);
CREATE INDEX candidates_by_source ON candidates (run, source_hash);

CREATE TABLE parents (
    candidate INTEGER NOT NULL REFERENCES candidates,
    position  INTEGER NOT NULL,
    parent    INTEGER NOT NULL REFERENCES candidates,
    PRIMARY KEY (candidate, position)
) WITHOUT ROWID;

CREATE TABLE verdicts (
    id        INTEGER PRIMARY KEY,
    created   TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    candidate INTEGER NOT NULL REFERENCES candidates,
    tier      TEXT NOT NULL,    -- quick or full
    outcome   TEXT NOT NULL,
    time_us   REAL,             -- NULL unless the outcome is ok
    seed      INTEGER NOT NULL, -- for `whet eval --seed`
    seconds   REAL NOT NULL,
    json      TEXT NOT NULL     -- as `whet eval --json` prints it
);
CREATE INDEX verdicts_by_candidate ON verdicts (candidate);

-- Each candidate with the verdict that counts: its last. The verdict's columns are NULL if it has none yet.
CREATE VIEW judged AS
SELECT candidates.*, verdicts.tier, verdicts.outcome, verdicts.time_us, verdicts.json AS verdict
FROM candidates
LEFT JOIN verdicts ON verdicts.id =
    (SELECT max(id) FROM verdicts WHERE candidate = coalesce(candidates.repeats, candidates.id));
