import { rules } from "@secretlint/secretlint-rule-preset-recommend";

/** What the preset lacks, has off by default, or knows at one length only. */
const OWN_FORMATS: Record<string, RegExp> = {
  "aws-key-id": /(?<![A-Za-z0-9])(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])/,
  "github-token": /(?<![A-Za-z])(?:gh[pousr]_[A-Za-z0-9]{36}|github_pat_[A-Za-z0-9]{22}\w{20})/,
  "google-api-key": /(?<![A-Za-z0-9+/])AIza[\w-]{35}/,
  "slack-token": /(?<![A-Za-z])xox[abeoprs]-\d[A-Za-z0-9-]{9}/,
  "slack-webhook": /hooks\.slack\.com\/(?:services|workflows|triggers)\/[TE][A-Z0-9]{2,40}\/[A-Za-z0-9/]{16}/,
  "stripe-live-key": /(?<![A-Za-z])[sr]k_live_[A-Za-z0-9]{16}/,
  "anthropic-key": /(?<![A-Za-z])sk-ant-[a-z]{2,8}\d\d-[\w-]{20}/,
  "openai-key": /(?<![\w-])sk-(?:(?:proj|svcacct|admin)-(?=[\w-]{0,40}[A-Z0-9])[\w-]{40}|[A-Za-z0-9]{48})/,
  "private-key": /-----BEGIN (?:[A-Z0-9]{1,12} ){0,2}PRIVATE KEY(?: BLOCK)?-----/,
};

/** The preset's findings by their message id. Those not named here take their rule's name. */
const PRESET_KINDS: Record<string, string> = {
  AWSSecretAccessKey: "aws-secret-key",
  GITHUB_TOKEN: "github-token",
  SLACK_TOKEN: "slack-token",
  IncomingWebhook: "slack-webhook",
  OPENAI_TOKEN: "openai-key",
  ANTHROPIC_API_KEY: "anthropic-key",
  NPM_ACCESS_TOKEN: "npm-token",
  PrivateKey: "private-key",
  BasicAuth: "password-in-url",
};

/** Every format holds one of these, so text without any is passed over at the speed of one search. */
export const HINT =
  /A[KSB]IA|ACCA|AIza|gh[pousr]_|github_pat_|xox[a-s]-|xapp-|hooks\.slack|k_live_|sk-(?:ant|proj|svcacct|admin|[A-Za-z0-9]{20})|PRIVATE KEY|npm_\w{36}|lin_api_|SG\.\w|shp(?:pa|ca|at|ss)_|ops_ey|(?:ECRET|ecret)_?(?:ACCESS|[Aa]ccess)|:\/\/[^\s:/]{1,256}:[^\s@/]{1,256}@/;

type Rule = (typeof rules)[number];
type Scanner = { file(source: { content: string; ext: string; filePath: string; contentType: "text" }): unknown };

/** The preset also reports what documentation is full of: a local database's login, and `xoxb-your-token`. */
const PLACEHOLDER = /:\/\/(?:([^:/]+):\1@|[^/@]*@(?:localhost|127\.0\.0\.1|\[::1\])(?![\w.-]))|^x(?:ox.|app)-\D*$/;

let scanned = "";
let reported: string[] = [];

/**
 * The rules run without secretlint's engine, which keeps a profile of every call for as long as the process
 * lives, and compares each finding with every other. Its filter for `secretlint-disable` comments is left out.
 */
function startScanner(rule: Rule): Scanner {
  const name = rule.meta.id.replace("@secretlint/secretlint-rule-", "");
  const context = {
    createTranslator: () => (messageId: string) => messageId,
    report({ message, range }: { message: string; range: [number, number] }) {
      if (!PLACEHOLDER.test(scanned.slice(...range))) reported.push(PRESET_KINDS[message] ?? name);
    },
  };
  return rule.create(context as never, {}) as Scanner;
}

const scanners = rules.filter(({ meta }) => !meta.id.endsWith("filter-comments")).map(startScanner);

export function kindsIn(content: string): string[] {
  scanned = content;
  reported = Object.keys(OWN_FORMATS).filter((kind) => OWN_FORMATS[kind]?.test(content));
  for (const scanner of scanners) scanner.file({ content, ext: "", filePath: "text", contentType: "text" });
  return reported;
}
