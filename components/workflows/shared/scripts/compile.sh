#!/usr/bin/env bash
# Compiles, and packs the binaries with the checkout, whose files they may read when they run.
. ./lib.sh
set -o pipefail

export PATH="$CARGO_HOME/bin:/usr/local/cuda/bin:$PATH"
cd "$SOURCE_DIR"
bundle=$(mktemp -d)

# Runs the cargo command $2, and bundles the executable that cargo names. The file $1 says where that is.
build() {
  local role=$1 command executables
  mapfile -t command <<<"$2"
  shift 2
  executables=$("${command[@]}" --package "$PACKAGE" "$@" --message-format=json-render-diagnostics |
    sed -n 's/^{"reason":"compiler-artifact".*"executable":"\([^"]*\)".*/\1/p') || fail "${command[*]} failed."
  [[ -f $executables ]] || fail "${command[*]} must build exactly one executable, but built: ${executables:-none}"
  install -D "$executables" "$bundle/target/${executables#"$CARGO_TARGET_DIR"/}"
  echo "${executables#"$CARGO_TARGET_DIR"/}" >"$bundle/$role"
}

if [[ -n $HOOK ]]; then
  mapfile -t hook <<<"${HOOK//'{target}'/"$CARGO_TARGET_DIR"}"
  "${hook[@]}" || fail "The pre-build hook failed: ${hook[*]}"
fi
[[ -z $TEST_COMMAND ]] || build tests "$TEST_COMMAND"
build trainer "$BUILD_COMMAND" --example "$EXAMPLE" ${FEATURES:+--features "$FEATURES"}
for kept in $KEEP; do
  [[ ! -e $CARGO_TARGET_DIR/$kept ]] || (cd "$CARGO_TARGET_DIR" && cp -R --parents "$kept" "$bundle/target")
done

# Argo uploads whatever has the final name, even from a step that was killed.
tar --create --gzip --file "$OUT/partial" --exclude-vcs -C "$bundle" . -C "${SOURCE_DIR%/*}" "${SOURCE_DIR##*/}"
mv "$OUT/partial" "$OUT/bundle.tar.gz"
sha256sum <"$OUT/bundle.tar.gz" >"$OUT/bundle.sha256"
echo "Built $PACKAGE for compute capability $CUDA_COMPUTE_CAP."
