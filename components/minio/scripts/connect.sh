# shellcheck shell=sh
# The start of each script that uses mc.
set -eu

# connect ALIAS URL ACCESS_KEY SECRET_KEY
# Keys go through stdin: as arguments they show in the process list, and one that starts with a hyphen is a flag.
connect() {
  printf '%s\n%s\n' "$3" "$4" | mc alias set --api s3v4 "$1" "$2" >/dev/null
}

# Exit status 3 ends the Job at once, since no retry can fix a wrong password.
connect_as_root() {
  connect store "$MINIO_URL" "$MINIO_ROOT_USER" "$MINIO_ROOT_PASSWORD"
  if ! timeout "$MINIO_WAIT_SECONDS" mc ready store >/dev/null; then
    echo "MinIO at $MINIO_URL was not ready within $MINIO_WAIT_SECONDS seconds." >&2
    exit 1
  fi
  if ! refusal=$(mc ls --json store); then
    echo "$refusal" >&2
    case $refusal in
    *SignatureDoesNotMatch* | *InvalidAccessKeyId*)
      echo "MinIO refused the root user or password in the Secret minio-credentials." >&2
      exit 3
      ;;
    esac
    exit 1
  fi
}
