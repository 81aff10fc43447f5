#!/usr/bin/env bash
# stage.sh NAME COMMAND...: run the command, and print how it ended and how long it took.
TIMEFORMAT="stage $1: %0R s, with %0U s of user and %0S s of system time"
time "${@:2}" || {
  echo "stage $1 FAILED" >&2
  exit 1
}
