#!/usr/bin/env bash
. ./presto.sh

printf '%s\n' "$JVM_CONFIG" >"$etc/jvm.config"
echo node.bind-ip=127.0.0.1 >>"$etc/node.properties" # Presto asks for no password.
serve true
kill "$pid"
