#!/bin/sh
# Takes a snapshot of each source in the arguments: bucket/NAME, or the claim/NAME that is mounted at DATA.
. ./repository.sh

# save SOURCE FOLDER [OPTION...]
save() {
  source=$1 folder=$2
  shift 2
  [ -d "$folder" ] || fail "$source is not at $folder."
  newest "$source"
  measure "$folder"
  if [ "$files" = 0 ] && [ "$last_files" != 0 ] && [ -z "${ALLOW_EMPTY:-}" ]; then
    give_up "$source is empty, and its last snapshot has $last_files files, so none was taken." \
      "Bring them back with \`foxctl restore $source\`, or accept it with \`foxctl backup now $source --allow-empty\`."
  fi
  # Each generation is thinned by itself, so what is left after a loss never pushes out what was there before.
  generation=$((last_generation + (files * 2 < last_files || bytes * 2 < last_bytes)))

  echo "Backing up $source: $files files, $bytes bytes."
  # By its source, since each pod has another host name.
  in_turn backup --host "$source" --group-by host --tag "generation=$generation" \
    --exclude "$folder/lost+found" --exclude "$folder/.foxhunt-restore" "$@" "$folder" || case $? in
  3)
    in_turn tag --host "$source" --add incomplete latest || true
    fail "Some files of $source could not be read. The snapshot is incomplete."
    ;;
  *) fail "$source was not backed up." ;;
  esac
  if [ "$generation" != "$last_generation" ] && [ -z "${ALLOW_EMPTY:-}" ]; then
    give_up "$source has lost over half of its data: it had $last_files files and $last_bytes bytes." \
      "The rest was backed up, and the earlier snapshots are kept. If that was meant: foxctl backup now $source"
  fi
}

back_up() {
  case $1 in
  claim/*) save "$1" "$DATA" ;;
  bucket/*)
    # The objects, since a copy of MinIO's disk can catch one half written.
    remove "$SCRATCH/data"
    mkdir "$SCRATCH/data"
    rclone copy --use-server-modtime --stats-log-level NOTICE "store:${1#*/}" "$SCRATCH/data" ||
      fail "$1 could not be read from MinIO."
    save "$1" "$SCRATCH/data" --force
    ;;
  esac
}

open_repository
for_each back_up "$@"
