#!/bin/sh
# Restores into a folder that may be in use. A file gets its name only once it is whole and verified, since restic
# leaves full-size files with wrong content when it is killed or meets a damaged pack.
#
# SNAPSHOT is ID:PATH. ONLY is a pattern for restic's --include, or empty. OVERWRITE is "yes" or empty.
set -eu

STAGE=.foxhunt-restore
KEPT_STATUS=4

# restore_to FOLDER [OPTION...]
restore_to() {
  [ -z "$ONLY" ] || set -- "$@" --include "$ONLY"
  restic restore --no-lock "$SNAPSHOT" --target "$@"
}

not_restored() {
  [ -z "${stage:-}" ] || [ -f "$stage/what" ] || discard "$stage" # Unless the next run can go on from it.
  echo "error: The snapshot could not be restored, and nothing was changed. An earlier one may be whole: use --at." >&2
  exit 1
}

# restic exits 0 when a pattern matches nothing.
require_a_match() {
  [ -n "$ONLY" ] || return 0
  matches=$(restore_to "$1" --dry-run --json -vv) || not_restored
  case $matches in
  *'"verbose_status"'*) ;;
  *) echo "error: The snapshot has nothing at $ONLY." >&2 && exit 3 ;;
  esac
}

# report_kept FILE, which has a line for each file that differs from the snapshot.
report_kept() {
  [ -s "$1" ] || return 0
  echo "These were kept, and differ from the snapshot ($(($(wc -l <"$1"))) in all):"
  sort "$1" | head -n 20 | sed 's|^/*|  |'
  if [ -n "$OVERWRITE" ]; then
    echo "They could not be replaced. Move them away, and restore again."
  else
    echo "Everything else is restored. To replace them too, add --overwrite."
  fi
  return "$KEPT_STATUS"
}

# differing FOLDER SEPARATOR reads every file there.
differing() {
  restore_to "$1" --dry-run --overwrite always --json -vv >"$1/$STAGE/plan" || not_restored
  jq -j "select(.action == \"updated\" or (.action == \"restored\" and .size > 0)) | .item[1:] + \"$2\"" "$1/$STAGE/plan"
}

exists() {
  [ -e "$1" ] || [ -L "$1" ]
}

is_folder() {
  [ -d "$1" ] && [ ! -L "$1" ]
}

is_empty() {
  [ -z "$(find "$1/." -mindepth 1 -maxdepth 1 ! -name "$STAGE" ! -name lost+found | head -n 1)" ]
}

discard() {
  [ ! -d "$1" ] || find "$1" -type d ! -perm -700 -exec chmod u+rwx {} \;
  rm -rf "$1"
}

# merge FROM TO. A subshell, so that each level has its own variables.
merge() (
  chmod u+rwx "$1"
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    there=$2/${entry##*/}
    if ! exists "$entry"; then
      continue
    elif ! exists "$there" && is_folder "$entry" && [ ! -w "$entry" ]; then
      chmod u+w "$entry" && mv -n "$entry" "$there" && chmod u-w "$there"
    elif ! exists "$there"; then
      mv -n "$entry" "$there"
    elif is_folder "$entry" && is_folder "$there"; then
      merge "$entry" "$there"
    elif [ -L "$entry" ] && [ "$(readlink "$entry")" = "$(readlink "$there")" ]; then
      continue
    elif [ ! -L "$entry" ] && [ ! -L "$there" ] && [ "$entry" -ef "$there" ]; then
      continue
    elif [ -n "$OVERWRITE" ] && ! is_folder "$there"; then
      if is_folder "$entry" || [ -L "$there" ]; then rm "$there"; fi
      mv -f "$entry" "$there"
    elif [ -L "$entry" ] || [ ! -f "$entry" ] || [ -L "$there" ]; then
      printf '%s\n' "${there#"$target"/}" >>"$stage/kept"
    fi
  done
)

# restore_files FOLDER
restore_files() {
  target=$1 stage=$1/$STAGE
  require_a_match "$stage/files"
  if is_empty "$target"; then
    # What an interrupted run of the same restore has fetched is checked and kept.
    [ "$(cat "$stage/what" 2>/dev/null)" = "$SNAPSHOT $ONLY" ] || discard "$stage"
    mkdir -p "$stage/files"
    printf '%s' "$SNAPSHOT $ONLY" >"$stage/what"
    restore_to "$stage/files" --overwrite always --verify || not_restored
    merge "$stage/files" "$target"
  else
    discard "$stage"
    mkdir -p "$stage/files"
    # Hard links stand for the files that are there, so that only the others need time and room.
    find "$target/." -mindepth 1 -maxdepth 1 ! -name "$STAGE" -exec cp -al {} "$stage/files/" \; 2>/dev/null || true
    find "$stage/files" -type l -exec rm -f {} +
    if [ -n "$OVERWRITE" ]; then
      differing "$target" '\u0000' >"$stage/replaced"
      [ ! -s "$stage/replaced" ] || (cd "$stage/files" && xargs -0 rm -rf -- <../replaced)
    fi
    restore_to "$stage/files" --overwrite never --verify || not_restored
    merge "$stage/files" "$target"
    differing "$target" '\n' >>"$stage/kept"
  fi
  kept=0
  [ ! -f "$stage/kept" ] || sort -u -o "$stage/kept" "$stage/kept"
  report_kept "$stage/kept" || kept=$?
  discard "$stage"
  return "$kept"
}
