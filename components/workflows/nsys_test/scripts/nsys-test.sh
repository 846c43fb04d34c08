#!/usr/bin/env bash
# Runs exactly one test under nsys. The step passes only if the test ran, passed and left a profile.
. ../../shared/scripts/lib.sh
. ../../shared/scripts/gpu.sh

unpack_bundle
tests=$(executable tests)
listed=$("$tests" --list --format=terse | sed -n 's/: test$//p') || fail "The test binary does not start."
matches=()
while read -r name; do
  if [[ $name == "$TEST_NAME" ]]; then
    matches=("$name")
    break
  fi
  [[ $name != *"::$TEST_NAME" ]] || matches+=("$name")
done <<<"$listed"
if ((${#matches[@]} == 0)); then
  similar=$(grep -F -m 20 -e "${TEST_NAME##*::}" <<<"$listed" || head -n 20 <<<"$listed")
  fail "No test is named '$TEST_NAME'. Among the tests are: ${similar//$'\n'/ }"
fi
((${#matches[@]} == 1)) || fail "'$TEST_NAME' names several tests: ${matches[*]}"

traces=cuda,nvtx
options=()
read -ra words <<<"$NSYS_EXTRA_ARGS"
for word in "${words[@]}"; do
  if [[ $word == --trace=* ]]; then traces+=,${word#*=}; else options+=("$word"); fi
done
use_nsys --trace="$(tr ',' '\n' <<<"$traces" | sort -u | paste -sd,)" "${options[@]}"

log=$(mktemp)
run_logged "$log" "${profiler[@]}" "$tests" --exact --include-ignored --nocapture --color=never "${matches[0]}"
facts test "${matches[0]}" >"$OUT/profile.json"
summarise_profile

require_success "${matches[0]}"
grep -aq 'test result: ok\. 1 passed' "$log" || fail "${matches[0]} did not run to its end."
require_profile "With --delay, the test may have ended before the recording began."
echo "${matches[0]} passed."
