#!/bin/sh
# A fresh checkout for this build alone.
. ./lib.sh
. ./git.sh

use_deploy_key
git -c init.defaultBranch=main init --quiet "$SOURCE_DIR"
cd "$SOURCE_DIR"
git fetch --quiet --depth=1 --end-of-options "$REPOSITORY" "$COMMIT" || fail "$COMMIT cannot be fetched."
git checkout --quiet --detach FETCH_HEAD
echo "Checked out $COMMIT."
