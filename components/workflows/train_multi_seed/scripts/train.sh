#!/usr/bin/env bash
# Trains one seed and fold. Results and the profile are stored after a failure or a stop too; models are not.
. ../../shared/scripts/lib.sh
. ../../shared/scripts/gpu.sh

unpack_bundle
export MODELS_DIR=$OUT/unfinished RESULTS_DIR=$OUT/results
mkdir -p "$MODELS_DIR" "$RESULTS_DIR"

declare -A values=(
  [binary]=$(executable trainer) [seed]=$SEED [fold]=$FOLD [data]=$DATA_DIR [models]=$MODELS_DIR [results]=$RESULTS_DIR
)
filled=$TRAIN_COMMAND
for name in "${!values[@]}"; do
  filled=${filled//"{$name}"/"${values[$name]}"}
done
mapfile -t command <<<"$filled"
read -ra extra <<<"$EXTRA_ARGS"

profiler=()
if [[ $PROFILE == true ]]; then
  # By default nsys kills the program when the capture ends.
  range=(--capture-range="$CAPTURE_RANGE" --capture-range-end=stop)
  [[ $CAPTURE_RANGE != none ]] || range=()
  use_nsys --trace=cuda,nvtx,osrt "${range[@]}"
fi

run_logged "$RESULTS_DIR/train.log" "${profiler[@]}" "${command[@]}" "${extra[@]}"
facts seed "$SEED" fold "$FOLD" arguments "${command[*]:1} $EXTRA_ARGS" >"$RESULTS_DIR/run.json"
[[ ! -s $report ]] || cp "$RESULTS_DIR/run.json" "$OUT/profile.json"
summarise_profile

require_success "Seed $SEED, fold $FOLD"
[[ -n $(find "$MODELS_DIR" -type f -print -quit) ]] ||
  fail "The run wrote no model. Does workflows.trainMultiSeed.command pass {models} to the binary?"
mv "$MODELS_DIR" "$OUT/models"
[[ $PROFILE != true ]] ||
  require_profile "If the binary never calls cudaProfilerStart, set workflows.trainMultiSeed.captureRange to none."
echo "Seed $SEED, fold $FOLD is trained."
