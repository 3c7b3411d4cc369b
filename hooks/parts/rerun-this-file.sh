# shellcheck shell=sh
# The rest of this file runs first, in a process of its own, since it may stage files or exit.
if [ -z "${PERSONA_AUDIT_RERUN-}" ]; then
    PERSONA_AUDIT_RERUN=1 "$0" "$@" || exit
    # CHECK
    exit 0
fi
unset PERSONA_AUDIT_RERUN
