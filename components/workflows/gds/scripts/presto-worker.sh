#!/usr/bin/env bash
. ./presto.sh

without_gds() {
  give_up "gds is true, but $* Run with -p gds=false, or set benchmarks.gds.gds to false."
}

# Sets what makes a read fail where it would fall back to POSIX, which KvikIO and cuFile each do by default.
require_gds() {
  local gdscheck report=$OUT/logs/gdscheck-$SERVER.log file_system drivers
  echo '{"logging": {"level": "INFO"}, "properties": {"allow_compat_mode": false}}' >"$state/cufile.json"
  variables+=(KVIKIO_COMPAT_MODE=OFF CUFILE_ALLOW_COMPAT_MODE=false CUFILE_FORCE_COMPAT_MODE=false)
  variables+=("CUFILE_ENV_PATH_JSON=$state/cufile.json" "CUFILE_LOGFILE_PATH=$OUT/logs/cufile-$SERVER.log")
  if ! gdscheck=$(PATH=$PATH:/usr/local/cuda/gds/tools command -v gdscheck); then
    echo "The image has no gdscheck. If this node cannot do GDS, the queries fail: then run with -p gds=false."
    return
  fi
  (cd "$state" && CUFILE_ENV_PATH_JSON=$state/cufile.json "$gdscheck" -p) >"$report" 2>&1 ||
    without_gds "gdscheck fails on this node: $(tail -n 1 "$report")."
  file_system=$(stat --file-system --format=%T "$DATA_DIR")
  case $file_system in
    ext* | xfs) drivers='NVMe|SCSI' ;;
    nfs*) drivers=NFS ;;
    *) drivers='[A-Za-z]' ;;
  esac
  grep -Eiq "^ *($drivers)[^:]*: *(supported|nvfs|p2pdma)" "$report" ||
    without_gds "gdscheck finds no driver on this node for the data's file system ($file_system)."
}

# Answers each QUERY.start.request or QUERY.stop.request with nsys's exit code.
answer_requests() {
  local path request status
  for path in "$CONTROL_DIR"/*.request; do
    [[ -e $path ]] || continue
    request=$(basename "$path" .request) status=0
    rm "$path"
    if [[ $request == *.start ]]; then
      nsys start --session="$session" --sample=none --cpuctxsw=none --force-overwrite=true \
        --output="$OUT/profiles/${request%.start}.nsys-rep" || status=$?
    else
      nsys stop --session="$session" || status=$?
    fi >>"$OUT/logs/nsys.log" 2>&1
    publish "$request.answer" "$status"
  done
}

ldconfig 2>/dev/null || true # velox-testing's image lists its libraries, and leaves this to whoever starts it.

# The switch comes last, so it wins over the file.
mapfile -t variables < <(printf '%s' "$WORKER_ENV")
if [[ $GDS == true ]]; then require_gds; else variables+=(KVIKIO_COMPAT_MODE=ON); fi
printf '%s\n' "${variables[@]}" >"$log"

if [[ $PROFILE == true && $SERVER == "worker-$NSYS_WORKER_ID" ]]; then
  nsys=$(command -v nsys) || give_up "profile is true, but the image has no nsys."
  session=presto-$BASHPID
  mkdir -p "$OUT/profiles"
  serve answer_requests env "${variables[@]}" "$nsys" launch --session-new="$session" --trace=cuda,nvtx \
    --cuda-graph-trace=node --
  nsys shutdown --session="$session" --kill=sigterm
else
  serve true env "${variables[@]}"
  kill "$pid"
fi
