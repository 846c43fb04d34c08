# shellcheck shell=sh
# Checks each parameter against its line of PARAMETER_RULES: variable, name, pattern and description, between tabs.
check_parameters() {
  printf '%s\n' "$PARAMETER_RULES" | while IFS=$(printf '\t') read -r variable name pattern description; do
    # Only our own name for the variable is evaluated, never its value.
    value=
    eval "value=\${$variable}"
    case $value in *[[:cntrl:]]*) fail "$name must be one line of text." ;; esac
    printf '%s\n' "$value" | LC_ALL=C grep -Eqx -e "($pattern)" || fail "$name cannot be '$value'. $description"
  done
}
