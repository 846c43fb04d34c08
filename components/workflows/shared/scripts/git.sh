# shellcheck shell=sh
# Lets git use the deploy key, and trust no host but those that are pinned.
use_deploy_key() {
  case $REPOSITORY in http://* | https://* | file://* | /*) return ;; esac
  KNOWN_HOSTS_FILE=$GIT_KEY_DIR/known_hosts
  if [ -n "$KNOWN_HOSTS" ]; then
    KNOWN_HOSTS_FILE=$(mktemp)
    printf '%s\n' "$KNOWN_HOSTS" >"$KNOWN_HOSTS_FILE"
  fi
  [ -s "$KNOWN_HOSTS_FILE" ] ||
    fail "The host key of $REPOSITORY is not known. Put the output of ssh-keyscan in workflows.git.knownHosts."
  # ssh refuses a key that lost its last newline or gained carriage returns on its way into the Secret.
  KEY_FILE=$(mktemp)
  { tr -d '\r' <"$GIT_KEY_DIR/ssh-privatekey" && echo; } >"$KEY_FILE"
  SSH_CONFIG=$(mktemp)
  printf '%s\n' "IdentityFile $KEY_FILE" "IdentitiesOnly yes" "BatchMode yes" "ConnectTimeout 30" \
    "StrictHostKeyChecking yes" "UserKnownHostsFile $KNOWN_HOSTS_FILE" >"$SSH_CONFIG"
  export GIT_SSH_COMMAND="ssh -F $SSH_CONFIG"
}
