# Bash completion for madloom. It reads the program's --help, so it lists no command or option itself.
# shellcheck shell=bash

# The first column of one section of the help text: _madloom_column HELP SECTION
_madloom_column() {
  sed -nE "/^$2:/,/^\$/{/^  [^ ]/{s/^  //;s/  .*//;p}}" <<<"$1"
}

_madloom() {
  local current=$2 previous=$3 command=("${1/#\~/$HOME}") help index words
  help=$("${command[@]}" --help 2>/dev/null)
  for ((index = 1; index < COMP_CWORD; index++)); do
    if [[ ${COMP_WORDS[index]} == -- ]]; then
      # The rest is another program's command line.
      ((index + 1 == COMP_CWORD)) && mapfile -t COMPREPLY < <(compgen -c -- "$current")
      return 0
    elif _madloom_column "$help" Subcommands | grep -qxF -- "${COMP_WORDS[index]}"; then
      command+=("${COMP_WORDS[index]}")
      help=$("${command[@]}" --help 2>/dev/null)
    fi
  done

  # Bash splits --option=value into three words.
  if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  local names value
  while read -r names value _; do
    if [[ $value && ,$names, == *,"$previous",* ]]; then
      # With no list of choices, the shell offers files.
      [[ $value == *'|'* ]] && mapfile -t COMPREPLY < <(compgen -W "${value//|/ }" -- "$current")
      return 0
    fi
  done < <(_madloom_column "$help" Options)

  if [[ $current == -* ]]; then
    words=$(_madloom_column "$help" Options | sed 's/ .*//; s/,/ /g')
  else
    words=$(_madloom_column "$help" Subcommands)
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _madloom madloom
