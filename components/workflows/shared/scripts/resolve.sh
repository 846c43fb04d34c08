#!/bin/sh
# Checks the parameters, and pins the ref to one commit: later steps do not notice a branch that moves.
. ./lib.sh
. ./parameters.sh
. ./git.sh

check_parameters

for pair in $POOL_CAPABILITIES; do
  usual=${usual:-${pair#*=}}
  [ "${pair%=*}" != "$GPU_POOL" ] || compute_cap=${pair#*=}
done
# The first pool's capability is the parameter's default, and so says nothing about the pool of this run.
case ${CUDA_COMPUTE_CAP:-$usual} in
  "$usual" | "$compute_cap") ;;
  *) fail "cuda-compute-cap is $CUDA_COMPUTE_CAP, but the GPUs of $GPU_POOL have $compute_cap. Leave it out." ;;
esac

use_deploy_key
history=$(mktemp -d)
git clone --quiet --bare --filter=tree:0 -- "$REPOSITORY" "$history" || fail "$REPOSITORY cannot be cloned."
cd "$history"
commit_of() {
  git rev-parse --quiet --verify --end-of-options "$1^{commit}"
}
# A clone has branches and tags. Anything else, such as refs/merge-requests/7/head, has to be asked for.
commit=$(commit_of "$COMMIT_REF" || commit_of "${COMMIT_REF#origin/}" ||
  { git fetch --quiet --end-of-options origin "$COMMIT_REF" 2>/dev/null && commit_of FETCH_HEAD; }) ||
  fail "'$COMMIT_REF' is no branch, tag or commit of $REPOSITORY. Has it been pushed?"

features=$(printf '%s\n' "${FEATURES:-}" | tr ',' '\n' | LC_ALL=C sort -u | xargs)
options=$(printf '%s %s' "$RECIPE" "$features" | sha256sum | cut -c1-12)
key=$PACKAGE/$commit/sm$compute_cap-$options.tar.gz

printf %s "$commit" >"$OUT/commit"
printf %s "$(git rev-parse --short "$commit")" >"$OUT/short-commit"
printf %s "$compute_cap" >"$OUT/compute-cap"
printf %s "$key" >"$OUT/bundle-key"
printf %s "s3://$BUCKET/$key" >"$OUT/binary"
printf '%s is %s, to be built for compute capability %s.\n' "$COMMIT_REF" "$commit" "$compute_cap"
