import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { expect, test } from "vitest";
import { scanSecrets } from "../../src/secrets/scan.ts";

const filler = (length) => "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7".repeat(9).slice(0, length);
const AWS = `AKIA${"Q7".repeat(8)}`;

const SAMPLES = [
  ["aws-key-id", AWS],
  ["aws-secret-key", `aws_secret_access_key = "${filler(40)}"`],
  ["github-token", `ghp_${filler(36)}`],
  ["github-token", `github_pat_${filler(22)}_${filler(59)}`],
  ["google-api-key", `AIza${filler(35)}`],
  ["slack-token", `xoxb-${"1234567890"}-${filler(24)}`],
  ["slack-token", `xapp-1-${filler(11)}-${filler(24)}`],
  ["slack-webhook", `https://hooks.slack.com/services/T0123ABCD/B0123ABCD/${filler(24)}`],
  ["stripe-live-key", `sk_live_${filler(24)}`],
  ["anthropic-key", `sk-ant-api03-${filler(93)}AA`],
  ["anthropic-key", `sk-ant-oat01-${filler(40)}`],
  ["openai-key", `sk-${filler(20)}T3BlbkFJ${filler(20)}`],
  ["openai-key", `sk-proj-${filler(100)}`],
  ["npm-token", `npm_${filler(36)}`],
  ["private-key", `-----BEGIN ${"OPENSSH PRIVATE"} KEY-----`],
  ["private-key", `-----BEGIN ${"PRIVATE"} KEY-----`],
  ["password-in-url", `https://ann:${filler(12)}@git.acme.io/`],
  ["database-connection-string", `postgres://ann:${filler(12)}@db.example/app`],
  ["linear", `lin_api_${filler(40)}`],
  ["sendgrid", `SG.${filler(22)}.${filler(43)}`],
  ["shopify", `shpat_${filler(32)}`],
  ["1password", `ops_${btoa(JSON.stringify({ key: filler(120) }))}`],
];

test.for(SAMPLES)("%s is found in prose, in JSON and on a long line", ([kind, secret]) => {
  expect(scanSecrets(`one\r\n\r\nUse ${secret} here\r\n`)).toEqual([{ kind, line: 3 }]);
  expect(scanSecrets(JSON.stringify({ text: `key\n${secret}\n` }))).toEqual([{ kind, line: 1 }]);
  expect(scanSecrets(`${"word ".repeat(9000)}${secret} ${"word ".repeat(9000)}`)).toEqual([{ kind, line: 1 }]);
});

test("the hints were written for these rules, so a new one needs a hint and a sample", () => {
  expect(
    rules
      .map(({ meta }) => meta.id.replace("@secretlint/secretlint-rule-", ""))
      .sort()
      .join(" "),
  ).toBe(
    "1password anthropic aws basicauth database-connection-string filter-comments gcp github linear npm openai privatekey sendgrid shopify slack",
  );
});

test("words about secrets are no secrets", () => {
  const text = `password: hunter2\nghp_short sk_test_${filler(24)} sk-ant-... AKIA\ntask-proj-${"very-long-name-".repeat(5)}
    postgres://user:password@localhost/db -----BEGIN PUBLIC KEY-----
    postgres://postgres:postgres@db/app mongodb://app:${filler(12)}@127.0.0.1:27017 xoxb-your-token`;
  expect(scanSecrets(text)).toEqual([]);
});

test.for([
  [`${AWS} <!-- hedgerow-allow-secret: revoked -->`, []],
  [`# hedgerow-allow-secret: a sample\r\n${AWS}\r\n${AWS}`, [3]],
  [`hedgerow-allow-secret: too far\n\n${AWS}`, [3]],
  [`${AWS}\nhedgerow-allow-secret: below`, [1]],
  [`hedgerow-allow-secret:\r\n${AWS}`, [2]],
  [`<!-- hedgerow-allow-secret: --> key ${AWS}`, [1]],
  [`hedgerow-allow-secret: ${AWS}`, [1]],
  [`put "hedgerow-allow-secret: <reason>" on its line\n${AWS}`, [2]],
  [`// secretlint-disable\nnpm_${filler(36)} // secretlint-disable-line`, [2]],
])("only a marker with a reason exempts: %#", ([text, lines]) => {
  expect(scanSecrets(text).map(({ line }) => line)).toEqual(lines);
});
