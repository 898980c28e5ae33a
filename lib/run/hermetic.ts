import { dirname } from "../io/path.ts";
import type { RunnerSettings } from "../policy/runner_settings.ts";
import { CREDENTIAL_NAME } from "./secrets.ts";

/** Variables that lead to a credential or an identity, though their names do not look like one. */
const LEADS_TO_CREDENTIALS = [
  "AWS_(\\w*PROFILE|CONFIG_FILE|ROLE_\\w+)",
  "(AZURE|ARM)_(CLIENT|TENANT|SUBSCRIPTION|CONFIG)_\\w+",
  "(IDENTITY|MSI)_(ENDPOINT|HEADER)",
  "CLOUDSDK_CONFIG|BOTO_(CONFIG|PATH)|KUBECONFIG|DOCKER_(CONFIG|CERT_PATH)",
  "(GH|GLAB)_CONFIG_DIR|NETRC|GNUPGHOME|KRB5CCNAME|PGPASSFILE|NPM_CONFIG_USERCONFIG",
  "(GIT|SSH)_ASKPASS|SSH_AGENT_PID|GIT_SSH(_COMMAND)?",
  "GIT_(AUTHOR|COMMITTER)_\\w+|GIT_CONFIG_(GLOBAL|NOSYSTEM|COUNT|VALUE_\\d+)",
];

/** A URL with a password, unless it is for a service on this machine; or a chat's webhook. */
const CREDENTIAL_VALUE =
  "://[^\\s/:@]*:[^\\s/]+@(?!(localhost|127(\\.\\d+){3}|\\[::1\\])([:/]|$))|" +
  "://(hooks\\.slack\\.com/|discord(app)?\\.com/api/webhooks/)";

/** The folder in a test's home that each variable names. */
const FOLDERS = {
  HOME: "",
  XDG_CONFIG_HOME: ".config",
  XDG_CACHE_HOME: ".cache",
  XDG_DATA_HOME: ".data",
  XDG_STATE_HOME: ".state",
  XDG_RUNTIME_DIR: ".run",
  ...Deno.build.os === "windows" && { USERPROFILE: "", APPDATA: ".config", LOCALAPPDATA: ".cache" },
};

/** Stands in for the system's configuration, so that a test's own `git config` still wins. */
function gitConfig(root: string): string {
  // A container's checkout often has another owner, and the setting that allowed it is out of sight.
  const folders = [root];
  while (dirname(folders.at(-1)!) !== folders.at(-1)) folders.push(dirname(folders.at(-1)!));
  return [
    "[user]\nname = TEVProber\nemail = tevprober@example.invalid",
    "[credential]\nhelper =\n[safe]",
    ...folders.map((folder) =>
      `directory = "${folder.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`
    ),
    "",
  ].join("\n");
}

/** What the plugin is told for a hermetic run. Python reads the two patterns too. */
export function hermeticRules(root: string, settings: RunnerSettings): object {
  const { secret_variables = [], keep_variables = [], network_markers = [], env = {} } = settings;
  const names = [...LEADS_TO_CREDENTIALS, ...secret_variables].join("|");
  const [marker] = network_markers;
  return {
    // What the policy sets is in the plan for all to read, so it is no credential.
    kept: [...keep_variables, ...Object.keys(env)],
    removed_name: `${CREDENTIAL_NAME.source}|^(${names})$`,
    removed_value: CREDENTIAL_VALUE,
    proxies: ["http_proxy", "https_proxy", "ftp_proxy", "all_proxy"],
    folders: FOLDERS,
    git_config: gitConfig(root),
    network_markers,
    network_remedy: marker === undefined
      ? "Use a server on loopback, or mark the test and name the marker in runner.network_markers"
      : `Use a server on loopback, or mark the test with @pytest.mark.${marker}`,
  };
}
