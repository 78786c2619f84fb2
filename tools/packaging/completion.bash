# shellcheck shell=bash disable=SC2154
# The build puts two tables before this: _a5des_options by command, and _a5des_values by command
# and option.

_a5des_offer() { # COMPGEN_OPTION...
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$word")
}

_a5des_offer_files() {
    compopt -o filenames 2>/dev/null
    _a5des_offer -f
}

_a5des_offer_listed() { # TOPIC
    _a5des_offer -W "$("${COMP_WORDS[0]}" list "$1" --names 2>/dev/null)"
}

_a5des_offer_parameters() {
    local name names=()
    for name in $("${COMP_WORDS[0]}" list "${COMP_WORDS[2]}" 2>/dev/null |
        sed -n '/^Parameters/,/^$/s/^  \([[:alnum:]_-]*=\).*/\1/p'); do
        names+=("$name")
    done
    compopt -o nospace 2>/dev/null
    _a5des_offer -W "${names[*]}"
}

_a5des() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local command=${COMP_WORDS[1]}
    local key="$command $previous"
    COMPREPLY=()

    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        _a5des_offer -W "${!_a5des_options[*]} --help --version"
    elif [[ $previous == --set || $previous == --vary ]]; then
        _a5des_offer_parameters
    elif [[ $previous == --platform ]]; then
        _a5des_offer_listed platforms
        _a5des_offer_files
    elif [[ ${_a5des_values[$key]-} == FILE ]]; then
        _a5des_offer_files
    elif [[ ${_a5des_values[$key]+set} ]]; then
        _a5des_offer -W "${_a5des_values[$key]}"
    elif [[ $word == -* ]]; then
        _a5des_offer -W "${_a5des_options[$command]-}"
    else
        [[ $command =~ ^(run|sweep|check|list)$ ]] && _a5des_offer_listed scenarios
        [[ $command == list ]] &&
            _a5des_offer -W 'scenarios platforms workloads faults strategies settings properties'
        _a5des_offer_files
    fi
}

complete -F _a5des a5des
