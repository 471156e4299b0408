/** A second project for the browser's demo. Its scripts are POSIX shell, and its TypeScript is only read and edited. */
export const STOREFRONT_FILES: Readonly<Record<string, string>> = {
  "README.md":
    "# Storefront\n\nThe shop's API.\n\n## Signing in\n\n`POST /login` takes an email address and a password.\n",
  "src/login.ts": `import { findUser, passwordMatches } from "./users";
import { createSession } from "./sessions";

export async function login(request: Request): Promise<Response> {
  const { email, password } = await request.json();
  const user = await findUser(email);
  if (!user || !(await passwordMatches(user, password))) {
    return new Response("Wrong email or password", { status: 400 });
  }
  return Response.json(await createSession(user));
}
`,
  "src/sessions.ts": `const sessions = new Map<string, string>();

export async function createSession(user: { id: string }) {
  const token = crypto.randomUUID();
  sessions.set(token, user.id);
  return { token };
}
`,
  "scripts/migrate.sh": `for file in migrations/*.sql; do echo "applied $file" | tee -a migrations/applied.log; done\n`,
  "scripts/check-pages.sh": `page=1
while [ $page -le 90 ]; do echo "ok  /products?page=$page"; page=$((page + 1)); sleep 1; done
`,
};

export const RATE_LIMIT_FILE = `import { db } from "./db";

const MAX_FAILURES = 5;
const WINDOW_MS = 15 * 60_000;

/** Whether an address has failed too often lately. */
export async function isLockedOut(email: string): Promise<boolean> {
  const since = new Date(Date.now() - WINDOW_MS);
  return (await db.loginFailures.count({ email, since })) >= MAX_FAILURES;
}

export function recordFailure(email: string): Promise<void> {
  return db.loginFailures.insert({ email, at: new Date() });
}
`;
