#!/bin/sh
# Runs the bucket Job's script beside the server, which may have started on a new disk. Buckets and keys live there.
# It never exits by itself: a container that did would take the pod, and so MinIO, out of the Service.
trap 'exit 0' TERM

until sh -c "$SETUP"; do
  sleep 10 &
  wait $!
done
echo "The buckets and keys are in place."
while true; do
  sleep 86400 &
  wait $!
done
