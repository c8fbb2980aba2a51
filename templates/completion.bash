# Completion for cleave, written by cleave itself.
# shellcheck shell=bash disable=SC2190

_cleave() {
    local -A words=(@WORDS@
    )
    local -A values=(@VALUES@
    )
    local command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]}
    # Bash breaks --format=json into three words.
    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=

    local key="$command $flag" offer
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        offer="${!words[*]} --help --version"
    else
        offer=${values[$key]-${words[${command:-none}]-}}
    fi
    # Offering nothing lets Bash complete a file name.
    COMPREPLY=()
    case $offer in
    :file) ;;
    :folder)
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -d -- "$word")
        ;;
    :program) mapfile -t COMPREPLY < <(compgen -c -- "$word") ;;
    *)
        [[ $word == -* ]] || offer=" $offer" offer=${offer%% -*}
        mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$word")
        ;;
    esac
}

complete -o default -F _cleave cleave
