#!/usr/bin/env bash
# Wine 8 gives Node no Unix pipe, so the command writes to files, which are passed on as they grow. It replaces this
# shell, so that a signal reaches the command itself.
out=$(mktemp) err=$(mktemp)
(tail --pid=$$ -s 0.05 -c +1 -f "$out"; rm "$out") &
(tail --pid=$$ -s 0.05 -c +1 -f "$err" >&2; rm "$err") &
exec "$@" </dev/null >"$out" 2>"$err"
