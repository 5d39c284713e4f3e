import type { Sql } from "./database.ts";

/** The position in this list is the schema's version. Append only: users' databases have run the earlier ones. */
export const MIGRATIONS: readonly string[] = [
  `
  create table toolcall_lab.shared (
    session_secret text not null,
    last_position bigint not null,
    last_byte bigint not null
  );
  insert into toolcall_lab.shared values (gen_random_uuid()::text || gen_random_uuid()::text, 0, 0);

  create table toolcall_lab.state (
    id text primary key,
    key text not null,
    value text not null,
    expires_at timestamptz not null
  );
  create index on toolcall_lab.state (expires_at);

  create table toolcall_lab.rows (
    position bigint primary key,
    id text not null unique,
    scope text not null,
    stored_at timestamptz not null default now(),
    first_byte bigint not null,
    line text not null
  );
  create index on toolcall_lab.rows (scope, position);
  create index on toolcall_lab.rows (first_byte);
  create index on toolcall_lab.rows (stored_at);

  create table toolcall_lab.dropped (
    scope text primary key,
    count bigint not null,
    counted_at timestamptz not null default now()
  );
  `,
];

/** Any number will do that other programs are unlikely to lock. */
export const LAB_LOCK = 7_466_521;

/** Brings the schema up to date in one transaction. Instances that start together take turns. */
export async function migrate(sql: Sql, migrations = MIGRATIONS): Promise<void> {
  await sql.begin("isolation level read committed", async (tx) => {
    await tx`select pg_advisory_xact_lock(${LAB_LOCK}::int, 0)`;
    // "if not exists" would need the right to create, which a user who was given a ready schema may lack.
    const [found] = await tx`
      select exists (select from pg_namespace where nspname = 'toolcall_lab') as schema,
        exists (select from pg_tables where schemaname = 'toolcall_lab' and tablename = 'versions') as versions,
        current_setting('server_encoding') as encoding`;
    if (!["UTF8", "SQL_ASCII"].includes(found!.encoding)) {
      throw new Error(`its encoding is ${found!.encoding}, and traces need UTF8`);
    }
    if (!found!.schema) await tx`create schema toolcall_lab`;
    if (!found!.versions) {
      await tx`create table toolcall_lab.versions (version int primary key, at timestamptz not null default now())`;
    }
    const [latest] = await tx`select coalesce(max(version), 0) as version from toolcall_lab.versions`;
    const version: number = latest!.version;
    if (version > migrations.length) {
      throw new Error(
        `its schema is version ${version}, and this lab knows up to ${migrations.length}. Upgrade the lab`,
      );
    }
    for (let next = version + 1; next <= migrations.length; next++) {
      await tx.unsafe(migrations[next - 1]!).simple();
      await tx`insert into toolcall_lab.versions values (${next})`;
    }
  });
}
