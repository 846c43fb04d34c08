# shellcheck shell=bash
set -o pipefail

kube() {
  kubectl --namespace "$NAMESPACE" "$@"
}

# Whether the cluster serves a kind, given as PLURAL.GROUP. An API server that does not answer is not a no.
serves() {
  local answer
  answer=$(kube get "$1" --output=name 2>&1) && return
  [[ $answer == *"doesn't have a resource type"* || $answer == *"could not find the requested resource"* ]] ||
    fail "Could not list $1: $answer"
  return 1
}
