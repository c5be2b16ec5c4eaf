const SECRET_NAME = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|$)/i;
const PASSWORD_IN_URL = /^\w+:\/\/[^/:@]*:([^/]+)@/;
/** Shorter values, such as `1` or `none`, are switches and placeholders, and would match ordinary text. */
const SHORTEST_SECRET = 8;

function secretsInEnvironment(): string[] {
  const values = Object.entries(process.env).map(([name, value = '']) =>
    SECRET_NAME.test(name) ? value.trim() : (PASSWORD_IN_URL.exec(value)?.[1] ?? ''),
  );
  return values.filter((value) => value.length >= SHORTEST_SECRET);
}

/** Removes the value of every key-like environment variable, also as it is written in JSON and in URLs. */
export function redact(text: string): string {
  return secretsInEnvironment()
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
    .sort((a, b) => b.length - a.length)
    .reduce((clean, secret) => clean.replaceAll(secret, '[redacted]'), text);
}
