# shellcheck shell=sh
set -eu

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}
