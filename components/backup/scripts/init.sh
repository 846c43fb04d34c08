#!/bin/sh
# Makes the repository, unless there is one, or was.
. ./repository.sh

if repository_exists; then
  open_repository
  echo "The repository at $PLACE is there, and the password opens it."
  exit
fi

# Not every S3 service can list versions.
traces=$(look_in --s3-versions "backup:$PLACE/snapshots" 2>/dev/null || look_in "backup:$PLACE/snapshots")
[ -z "$traces" ] || give_up "$PLACE had a repository, and it is gone. Get it back with \`foxctl backup undelete\`," \
  "or start another by changing backup.folder."
restic init
