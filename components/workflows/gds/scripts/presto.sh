# shellcheck shell=bash
# A server ends when the driver has finished. It leaves a note however it ends, and the driver alone fails the step.
set -eu
set -m  # Argo signals the script's whole process group. The server and nsys each get their own.
umask 0 # The images may run as different users.
state=$STATE_DIR/$SERVER
etc=$state/config
log=$OUT/logs/$SERVER.log
mkdir -p "$etc/catalog" "$OUT/logs"

note="Its script failed. See the log of that container."
trap 'publish "$SERVER.ended" "$note"; exit 0' EXIT
# When the pod is stopped, the driver still needs the server for the last report.
trap 'trap "" TERM; leave_at=$((SECONDS + STOP_SECONDS))' TERM

# Writes a message so that the driver never reads half of it.
publish() {
  printf '%s\n' "$2" >"$CONTROL_DIR/$1.part"
  mv "$CONTROL_DIR/$1.part" "$CONTROL_DIR/$1"
}

give_up() {
  note=$*
  exit
}

filled() {
  local text=${1//\{etc\}/"$etc"}
  text=${text//\{state\}/"$state"}
  printf '%s\n' "${text//\{port\}/"$PORT"}"
}

filled "$HIVE_PROPERTIES" >"$etc/catalog/hive.properties"
printf '%s\n' "http-server.http.port=$PORT" "discovery.uri=$COORDINATOR_URL" "$(filled "$CONFIG_PROPERTIES")" \
  >"$etc/config.properties"
printf 'node.%s\n' "id=$SERVER" environment=benchmark location=benchmark internal-address=127.0.0.1 \
  >"$etc/node.properties"
mapfile -t words < <(filled "$COMMAND")

# Runs the server, after the words in $2..., and calls $1 again and again while it is up.
serve() {
  local meanwhile=$1 status=0
  shift
  "$@" "${words[@]}" >>"$log" 2>&1 &
  pid=$!
  until [[ -e $CONTROL_DIR/finished ]]; do
    if ! kill -0 "$pid" 2>/dev/null; then
      wait "$pid" || status=$?
      give_up "It exited with $status. Its log ends: $(tail -n 5 "$log" | cut -c1-300)"
    fi
    [[ -z ${leave_at:-} ]] || ((SECONDS < leave_at)) || give_up "It was stopped."
    "$meanwhile"
    sleep 0.2
  done
  note="It was dismissed."
}
