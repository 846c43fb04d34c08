# shellcheck shell=sh
# The start of each backup Job: the ways to the repository and to MinIO.
set -eu

PATH=$PATH:$TOOLS
PLACE=$BACKUP_BUCKET/$BACKUP_FOLDER
export RESTIC_REPOSITORY="s3:$BACKUP_ENDPOINT/$PLACE" RESTIC_CACHE_DIR="$HOME/cache" TMPDIR="$HOME"
export RESTIC_PROGRESS_FPS=0.1 RCLONE_CONFIG="" RCLONE_STATS=10s RCLONE_STATS_ONE_LINE=true
export RCLONE_CONFIG_BACKUP_TYPE=s3 RCLONE_CONFIG_BACKUP_PROVIDER=Other RCLONE_CONFIG_BACKUP_REGION="$AWS_DEFAULT_REGION"
export RCLONE_CONFIG_BACKUP_ENDPOINT="$BACKUP_ENDPOINT" RCLONE_CONFIG_BACKUP_ACCESS_KEY_ID="$AWS_ACCESS_KEY_ID"
export RCLONE_CONFIG_BACKUP_SECRET_ACCESS_KEY="$AWS_SECRET_ACCESS_KEY"
export RCLONE_CONFIG_STORE_TYPE=s3 RCLONE_CONFIG_STORE_PROVIDER=Minio RCLONE_CONFIG_STORE_NO_CHECK_BUCKET=true
export RCLONE_CONFIG_STORE_ENDPOINT="${MINIO_URL:-}"

# Exit status 3 ends the Job at once, since no retry can fix it.
give_up() {
  echo "error: $*" >&2
  exit 3
}

fail() {
  echo "error: $*" >&2
  exit 1
}

# With a wrong key or no bucket, restic would retry for 15 minutes. rclone says so at once.
look_in() {
  rclone lsf --retries 1 --low-level-retries 2 --contimeout 20s --timeout 1m "$@"
}

repository_exists() {
  found=$(look_in "backup:$PLACE") ||
    fail "The bucket $BACKUP_BUCKET at $BACKUP_ENDPOINT cannot be read. Check its address and its key."
  echo "$found" | grep -qx config
}

# Only the first Job makes a repository. One that was made anew each night would hide that it had been wiped.
open_repository() {
  repository_exists ||
    give_up "The repository at $PLACE is gone. A versioned bucket gets it back with: foxctl backup undelete"
  restic snapshots --no-lock --json >"$HOME/snapshots.json" || case $? in
  12) give_up "The secret backupPassword is not the password of the repository at $PLACE." ;;
  *) fail "The repository at $PLACE cannot be read." ;;
  esac
}

# newest SOURCE sets last_id, last_generation, last_files, last_bytes and last_path. The id is "none" if there is none.
# shellcheck disable=SC2034
newest() {
  last=$(jq -r --arg source "$1" '
    map(select(.hostname == $source and (.tags // [] | index("incomplete") | not))) | max_by(.time) |
    [.id // "none", (.tags // [] | map(select(startswith("generation=")))[0] // "generation=1" | .[11:]),
     .summary.total_files_processed // 0, .summary.total_bytes_processed // 0, .paths[0] // "/"] |
    map(tostring) | join(" ")' "$HOME/snapshots.json")
  read -r last_id last_generation last_files last_bytes last_path <<END
$last
END
}

# measure FOLDER sets files and bytes.
# shellcheck disable=SC2034
measure() {
  sizes=$(cd "$1" && find . \( -path ./lost+found -o -path ./.foxhunt-restore \) -prune -o -type f -exec stat -c %s {} + |
    awk '{ bytes += $1 } END { printf "%d %.0f", NR, bytes }')
  files=${sizes% *} bytes=${sizes#* }
}

# Runs restic, and waits for its turn. A killed pod's lock can be cleared only once it is 30 minutes old.
in_turn() {
  waited=0
  while :; do
    restic "$@" && return
    refused=$?
    [ "$refused" = 11 ] && [ "$waited" -le "$LOCK_WAIT_SECONDS" ] || return "$refused"
    [ "$waited" = 0 ] || sleep 30
    restic unlock
    waited=$((waited + 30))
  done
}

# for_each FUNCTION SOURCE... One that fails does not keep the others from their turn.
for_each() {
  step=$1 worst=0
  shift
  for source in "$@"; do
    # In the background, since `set -e` would not hold on the left of `||`.
    "$step" "$source" &
    wait $! || case $? in
    3) worst=3 ;;
    *) worst=$((worst ? worst : 1)) ;;
    esac
  done
  return "$worst"
}

# A restored folder may be read-only.
remove() {
  [ ! -d "$1" ] || find "$1" -type d ! -perm -700 -exec chmod u+rwx {} \;
  rm -rf "$1"
}
