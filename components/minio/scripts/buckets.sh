#!/bin/sh
# The steps of the bucket Job. The stack appends one call for each. All can be repeated, and none deletes a bucket.
. ./connect.sh

bucket() {
  mc mb --ignore-existing "store/$1"
}

# versioning BUCKET enable|suspend
versioning() {
  mc version "$2" "store/$1"
}

# expiry BUCKET [RULES]. Importing replaces the rules, where adding would repeat them on each run.
# With none given only ours are removed: an adopted bucket keeps those that it came with.
expiry() {
  if [ $# -gt 1 ]; then
    printf '%s' "$2" | mc ilm rule import "store/$1"
    return
  fi
  for rule in expire-objects expire-versions; do
    case $(mc ilm rule export "store/$1" 2>/dev/null) in
    *"\"$rule\""*) mc ilm rule rm --id "$rule" "store/$1" ;;
    esac
  done
}

# quota BUCKET [BYTES]
quota() {
  if [ $# -gt 1 ]; then
    mc quota set "store/$1" --size "$2"
  else
    mc quota clear "store/$1" >/dev/null
  fi
}

# user NAME SECRET_KEY POLICY
user() {
  printf '%s' "$3" >"$MC_CONFIG_DIR/policy.json"
  mc admin policy create store "$1" "$MC_CONFIG_DIR/policy.json"
  printf '%s\n%s\n' "$1" "$2" | mc admin user add store
  mc admin policy attach store "$1" --user "$1"
}

connect_as_root
