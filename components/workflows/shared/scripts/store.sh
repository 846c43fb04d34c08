# shellcheck shell=sh
# Makes `store` an alias for MinIO. Without one, mc would take store/... for a local path and report success.
connect() {
  MC_CONFIG_DIR=$(mktemp -d)
  export MC_CONFIG_DIR
  printf '%s\n%s\n' "$STORE_ACCESS_KEY" "$STORE_SECRET_KEY" | mc alias set store "$STORE_URL" >/dev/null ||
    fail "MinIO at $STORE_URL cannot be reached, or refuses the workflows' key."
}

# Succeeds if BUCKET has an object under the directory $1.
holds_objects() {
  mc ls "store/$BUCKET/" >/dev/null || fail "The bucket $BUCKET cannot be listed."
  mc ls --recursive "store/$BUCKET/$1" 2>/dev/null | read -r _
}
