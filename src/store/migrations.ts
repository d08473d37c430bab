import { Refusal } from "../contract/refusal.ts";

/** What each engine spells its own way. */
export interface ColumnTypes {
  /** Text that compares by bytes. */
  text: string;
  /** A primary key that rises with each insert. */
  serial: string;
}

export type Migration = (types: ColumnTypes) => string;

/** Entry N takes the store from version N to N + 1. A released entry never changes. */
export const MIGRATIONS: readonly Migration[] = [
  ({ text, serial }) => `
    CREATE TABLE sessions (
      session_id ${text} PRIMARY KEY,
      host ${text} NOT NULL,
      label ${text},
      repository ${text} NOT NULL,
      common_dir ${text} NOT NULL,
      admin_name ${text} NOT NULL,
      worktree ${text} NOT NULL,
      worktree_root ${text} NOT NULL,
      branch ${text} NOT NULL,
      target ${text} NOT NULL,
      base_revision ${text} NOT NULL,
      folding ${text} NOT NULL,
      port INTEGER NOT NULL,
      setup ${text} NOT NULL,
      state ${text} NOT NULL,
      terminal_operation ${text},
      claim_set_generation INTEGER NOT NULL,
      claim_count INTEGER NOT NULL,
      created_at ${text} NOT NULL,
      updated_at ${text} NOT NULL
    );
    CREATE INDEX sessions_by_branch ON sessions (branch);
    CREATE UNIQUE INDEX open_sessions_by_admin_name ON sessions (host, admin_name) WHERE state <> 'closed';

    CREATE TABLE claims (
      claim_id ${text} PRIMARY KEY,
      session_id ${text} NOT NULL REFERENCES sessions,
      resource ${text} NOT NULL,
      kind ${text} NOT NULL,
      mode ${text} NOT NULL,
      anchor ${text} NOT NULL,
      created_at ${text} NOT NULL,
      updated_at ${text} NOT NULL
    );
    CREATE INDEX claims_by_anchor ON claims (anchor);
    CREATE UNIQUE INDEX claims_by_session ON claims (session_id, resource, kind);

    CREATE TABLE intents (
      intent_id ${text} PRIMARY KEY,
      owner ${text} NOT NULL,
      session_id ${text} NOT NULL,
      host ${text} NOT NULL,
      kind ${text} NOT NULL,
      actor ${text} NOT NULL,
      lock_files ${text} NOT NULL,
      plan ${text} NOT NULL,
      created_at ${text} NOT NULL
    );

    CREATE TABLE trash (
      session_id ${text} PRIMARY KEY REFERENCES sessions,
      slimmed INTEGER NOT NULL,
      contents ${text} NOT NULL,
      retired_at ${text} NOT NULL
    );

    CREATE TABLE waiters (
      position ${serial},
      waiter_id ${text} NOT NULL UNIQUE,
      session_id ${text} NOT NULL REFERENCES sessions,
      request ${text} NOT NULL,
      outcome ${text},
      created_at ${text} NOT NULL
    );

    CREATE TABLE landings (
      position ${serial},
      entry_id ${text} NOT NULL UNIQUE,
      session_id ${text} NOT NULL REFERENCES sessions,
      branch ${text} NOT NULL,
      target ${text} NOT NULL,
      commit_sha ${text} NOT NULL,
      method ${text} NOT NULL,
      message ${text},
      state ${text} NOT NULL,
      outcome ${text} NOT NULL,
      created_at ${text} NOT NULL,
      updated_at ${text} NOT NULL
    );
    CREATE INDEX open_landings ON landings (position) WHERE state IN ('waiting', 'checking');
    CREATE INDEX landings_by_session ON landings (session_id, position);

    CREATE TABLE agents (
      session_id ${text} NOT NULL,
      client ${text} NOT NULL,
      conversation_id ${text} NOT NULL,
      transcript ${text},
      pid INTEGER,
      birth ${text} NOT NULL,
      started_at ${text} NOT NULL,
      PRIMARY KEY (session_id, client, conversation_id)
    );

    CREATE TABLE spares (
      spare_id ${text} PRIMARY KEY,
      host ${text} NOT NULL,
      admin_name ${text} NOT NULL,
      worktree ${text} NOT NULL,
      port INTEGER NOT NULL,
      ready ${text}
    );

    CREATE TABLE reserved_numbers (
      folder ${text} PRIMARY KEY,
      number BIGINT NOT NULL
    );

    CREATE TABLE events (
      event_id ${serial},
      at ${text} NOT NULL,
      actor ${text} NOT NULL,
      session_id ${text},
      kind ${text} NOT NULL,
      data ${text} NOT NULL
    );
    CREATE INDEX events_by_session ON events (session_id, event_id);
  `,
  ({ text }) => `
    CREATE TABLE tasks (
      task ${text} PRIMARY KEY,
      state ${text} NOT NULL,
      attempt INTEGER NOT NULL,
      retries_used INTEGER NOT NULL,
      session_id ${text},
      proof_commit ${text},
      plan_sha256 ${text},
      memory ${text} NOT NULL,
      updated_at ${text} NOT NULL
    );

    CREATE TABLE attempts (
      task ${text} NOT NULL REFERENCES tasks,
      attempt INTEGER NOT NULL,
      record ${text} NOT NULL,
      PRIMARY KEY (task, attempt)
    );

    CREATE TABLE leases (
      session_id ${text} PRIMARY KEY REFERENCES sessions,
      state ${text} NOT NULL,
      expires_at ${text} NOT NULL,
      terms ${text} NOT NULL
    );
    CREATE INDEX open_leases ON leases (state) WHERE state IN ('offered', 'held');

    CREATE TABLE handovers (
      handover_id ${text} PRIMARY KEY,
      task ${text},
      predecessor ${text} NOT NULL,
      successor ${text},
      goal_sha256 ${text} NOT NULL,
      created_at ${text} NOT NULL
    );
    CREATE INDEX handovers_by_predecessor ON handovers (predecessor);
  `,
  ({ text }) => `
    CREATE TABLE hosts (
      host ${text} PRIMARY KEY,
      clone_id ${text} NOT NULL,
      joined_at ${text} NOT NULL
    );

    CREATE TABLE targets (
      target ${text} PRIMARY KEY,
      commit_sha ${text} NOT NULL
    );

    CREATE TABLE offers (
      task ${text} PRIMARY KEY,
      priority INTEGER NOT NULL,
      agent ${text} NOT NULL,
      terms ${text} NOT NULL,
      taker ${text},
      host ${text},
      expires_at ${text},
      outcome ${text}
    );
    CREATE INDEX open_offers ON offers (priority) WHERE taker IS NULL;
  `,
];

export function newerStore(what: string, version: number, supported: number): Refusal {
  return new Refusal(
    "UNSUPPORTED_REGISTRY_VERSION",
    `${what} has version ${version}, and this Hedgerow reads up to ${supported}. Upgrade Hedgerow`,
    {
      details: { version, supported_version: supported },
      next: [{ id: "check-version", why: "See which Hedgerow this is", argv: ["--version"] }],
    },
  );
}
