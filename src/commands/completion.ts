import { shellScriptCommand } from "./shared/shell-script.ts";

// Each script passes the words typed so far to `hedgerow __complete`, and falls back to file names.
const SCRIPTS = {
  bash: `_hedgerow() {
  local offer
  COMPREPLY=()
  while IFS= read -r offer; do
    printf -v offer %q "$offer"
    COMPREPLY+=("$offer")
  done < <(hedgerow __complete "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _hedgerow hedgerow
`,
  zsh: `#compdef hedgerow
_hedgerow() {
  local -a found
  found=(\${(f)"$(hedgerow __complete "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _hedgerow ]]; then _hedgerow "$@"; else compdef _hedgerow hedgerow; fi
`,
  fish: `function __hedgerow_complete
  set -l current (commandline -ct)
  hedgerow __complete (commandline -opc)[2..] "$current" 2>/dev/null | string match -r '.+'; or __fish_complete_path "$current"
end
complete -c hedgerow -f -a '(__hedgerow_complete)'
`,
};

export const command = shellScriptCommand(SCRIPTS, {
  summary: "Print a shell's completion script",
  description:
    "Load it from the shell's start-up file: `source <(hedgerow completion bash)`, or `hedgerow completion fish | source`.",
});
