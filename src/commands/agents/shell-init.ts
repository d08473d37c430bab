import { shellScriptCommand } from "../shared/shell-script.ts";

const POSIX = `hedgerow() {
  case "$*" in
    *" -"*) command hedgerow "$@" ;;
    cd | "cd "*) local folder; folder=$(command hedgerow "$@") && cd -- "$folder" ;;
    *) command hedgerow "$@" ;;
  esac
}
`;

const SCRIPTS = {
  bash: POSIX,
  zsh: POSIX,
  fish: `function hedgerow
  if test "$argv[1]" = cd; and not string match -q -- '-*' $argv
    set -l folder (command hedgerow $argv); and cd $folder
  else
    command hedgerow $argv
  end
end
`,
};

export const command = shellScriptCommand(SCRIPTS, {
  summary: "Print the shell function that makes `hedgerow cd` change folder",
  description:
    'Load it from the shell\'s start-up file: `eval "$(hedgerow shell-init bash)"`, or `hedgerow shell-init fish | source`.',
});
