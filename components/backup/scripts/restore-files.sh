# shellcheck shell=sh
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

exists() {
  [ -e "$1" ] || [ -L "$1" ]
}

is_folder() {
  [ -d "$1" ] && [ ! -L "$1" ]
}

is_empty() {
  [ -z "$(find "$1/." -mindepth 1 -maxdepth 1 ! -name "$STAGE" ! -name lost+found | head -n 1)" ]
}

# A restored folder may be read-only.
unseal() {
  [ ! -d "$1" ] || find "$1" -type d ! -perm -700 -exec chmod u+rwx {} \;
}

discard() {
  unseal "$1"
  rm -rf "$1"
}

are_alike() {
  if [ -L "$1" ] || [ -L "$2" ]; then
    [ "$(readlink "$1")" = "$(readlink "$2")" ]
  elif [ -f "$1" ] && [ -f "$2" ]; then
    [ "$1" -ef "$2" ] || cmp -s "$1" "$2"
  else
    [ ! -f "$1" ] && [ ! -f "$2" ] && [ ! -d "$1" ] && [ ! -d "$2" ] # Pipes and devices hold nothing.
  fi
}

# move_new_files FROM TO. In one go, since a process for each file would take longer than the restore.
move_new_files() {
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    if [ -f "$entry" ] && ! exists "$2/${entry##*/}"; then printf '%s\0' "$entry"; fi
  done >"$stage/names"
  # shellcheck disable=SC2016
  [ ! -s "$stage/names" ] || xargs -0 sh -c 'mv -n "$@" "$0"' "$2/" <"$stage/names"
}

# merge FROM TO. A subshell, so that each level has its own variables.
merge() (
  chmod u+rwx "$1"
  move_new_files "$1" "$2"
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    there=$2/${entry##*/}
    if ! exists "$entry"; then
      continue
    elif ! exists "$there" && is_folder "$entry" && [ ! -w "$entry" ]; then
      chmod u+w "$entry"
      mv -n "$entry" "$there"
      chmod u-w "$there"
    elif ! exists "$there"; then
      mv -n "$entry" "$there"
    elif is_folder "$entry" && is_folder "$there"; then
      merge "$entry" "$there"
    elif are_alike "$entry" "$there"; then
      continue
    elif [ -n "$OVERWRITE" ] && ! is_folder "$there"; then
      if is_folder "$entry" || [ -L "$there" ]; then rm "$there"; fi
      mv -f "$entry" "$there"
    else
      printf '%s\n' "${there#"$target"/}" >>"$stage/kept"
    fi
  done
)

# unlink_planned FILTER OPTION takes entries of the plan off the stage.
unlink_planned() {
  jq -j "select(.message_type == \"verbose_status\" and .action != \"unchanged\" and $1) | \".\" + .item + \"\\u0000\"" \
    "$stage/plan" >"$stage/names"
  [ ! -s "$stage/names" ] || (cd "$stage/files" && xargs -0 rm "$2" <../names)
}

# Hard links on the stage stand for the files that are right already, so that only the others need time and room.
link_what_is_right() {
  restore_to "$target" --dry-run --overwrite always --json -vv >"$stage/plan" || not_restored
  if grep -q '\\ufffd' "$stage/plan"; then return; fi # The plan cannot spell a name that is not UTF-8.
  find "$target/." -mindepth 1 -maxdepth 1 ! -name "$STAGE" -exec cp -al {} "$stage/files/" \; 2>/dev/null || true
  unseal "$stage/files"
  find "$stage/files" -type l -exec rm -f {} +
  unlink_planned '.size > 0' -rf
  unlink_planned '.size == 0' -f 2>/dev/null || true # Folders are among these, and stay.
}

# restore_files FOLDER
restore_files() {
  target=$1 stage=$1/$STAGE
  require_a_match "$stage/files"
  # In an empty folder, what an interrupted run of the same restore has fetched is checked and kept.
  if ! is_empty "$target" || [ "$(cat "$stage/what" 2>/dev/null)" != "$SNAPSHOT $ONLY" ]; then discard "$stage"; fi
  mkdir -p "$stage/files"
  : >"$stage/kept"
  if is_empty "$target"; then
    printf '%s' "$SNAPSHOT $ONLY" >"$stage/what"
    restore_to "$stage/files" --overwrite always --verify || not_restored
  else
    link_what_is_right
    restore_to "$stage/files" --overwrite never --verify || not_restored
  fi
  merge "$stage/files" "$target"
  kept=0
  report_kept "$stage/kept" || kept=$?
  discard "$stage"
  return "$kept"
}
