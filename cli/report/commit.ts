import { join, resolve } from "node:path";
import { VERSION } from "../../base/version.ts";
import { isInside } from "../../web/report/folder.ts";
import type { BuildMeta } from "../../web/report/site.ts";

/** The commit of the working directory, from Git and from the variables of GitHub Actions. */
export async function readBuildMeta(out: string): Promise<BuildMeta> {
  const variable = (name: string): string | null => Deno.env.get(`GITHUB_${name}`)?.trim() || null;
  const [found, committedAt, subject] =
    (await git("log", "-1", "--no-show-signature", "--format=%H%n%cI%n%s"))
      ?.split("\n") ?? [];
  const sha = found || variable("SHA");
  const [server, repository] = [variable("SERVER_URL") ?? "https://github.com", variable("REPOSITORY")];
  const branch = variable("HEAD_REF") ?? variable("REF_NAME") ??
    (await git("branch", "--show-current"))?.trim();
  return {
    version: VERSION,
    sha,
    shortSha: sha && sha.slice(0, 8),
    ref: (sha && branch) || null,
    committedAt: committedAt ?? null,
    subject: subject ?? null,
    commitUrl: sha && repository && /^https?:\/\//.test(server)
      ? `${server}/${repository}/commit/${sha}`
      : null,
    dirty: found ? await hasChangesOutside(out) : null,
  };
}

async function hasChangesOutside(out: string): Promise<boolean> {
  const top = resolve((await git("rev-parse", "--show-cdup"))?.trim() ?? "");
  const status = await git("--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-uall") ??
    "";
  return status.split("\0").some((entry) =>
    entry !== "" && !isInside(out, join(top, entry.slice("XY ".length)))
  );
}

/** Nothing, where there is no Git or no repository. */
async function git(...args: string[]): Promise<string | undefined> {
  try {
    const { success, stdout } = await new Deno.Command("git", { args, stderr: "null" }).output();
    return success ? new TextDecoder().decode(stdout) : undefined;
  } catch {
    return undefined;
  }
}
