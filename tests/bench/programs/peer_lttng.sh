#!/bin/sh
# peer_lttng.sh COMMAND...: records the command with LTTng-UST, into the current folder.
#
# A traced program always looks for the machine's session daemon as well as the user's. So this
# runs in namespaces of its own, where the only daemon, sockets and shared memory are its own.
set -eu

if [ "$1" != --inside ]; then
    exec unshare --map-root-user --mount --net --pid --fork sh "$0" --inside "$@"
fi
shift
mount -t tmpfs none /run
mount -t tmpfs none /dev/shm
export LTTNG_HOME="$PWD" LTTNG_UST_ALLOW_BLOCKING=1 LTTNG_UST_REGISTER_TIMEOUT=-1

control() {
    lttng --no-sessiond "$@" >&2
}

# The daemon ends with this script, which is the first process of its namespace.
lttng-sessiond --group root --no-kernel --background >&2
control create bench --output "$PWD/lttng"
# Blocking, since every contestant must keep every event.
control enable-channel --userspace --subbuf-size 4M --num-subbuf 8 --blocking-timeout inf all
control enable-event --userspace --channel all 'bench:*'
control start
"$@"
control destroy
