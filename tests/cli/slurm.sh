#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.bash
source "$(dirname "$0")/lib.bash"

# This Slurm has no authentication, so it runs only in a network namespace of its own, whose
# loopback nothing else can reach.
isolate=(unshare --net --uts)
PATH=$PATH:/usr/sbin:/sbin
if [[ -z ${CACHESIM_ISOLATED:-} ]] && "${isolate[@]}" ip link set lo up 2>/dev/null; then
    CACHESIM_ISOLATED=yes exec "${isolate[@]}" "$BASH" "$0" "$@"
fi

node_is_idle() {
    [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]
}

queue_is() {
    [[ $(squeue --noheader --array --format=%K:%t) == "$1" ]]
}

stop_slurm() {
    rm -f slurm/stall
    scancel --user=root || true
    kill "${daemons[@]}" || true
    wait
}

# usage: start_slurm [SETTING...]
start_slurm() {
    local program
    for program in slurmctld slurmd sbatch; do
        command -v $program >/dev/null || skip "Slurm is not installed"
    done
    [[ -n ${CACHESIM_ISOLATED:-} ]] || skip "a network namespace for Slurm needs root and iproute2"
    ip link set lo up
    # Slurm resolves nothing while 127.0.0.1 is the only address.
    ip address replace 127.0.0.2/8 dev lo
    hostname localhost
    unset "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}" "${!SCANCEL_@}"
    mkdir -p slurm/state slurm/spool
    export SLURM_CONF=$PWD/slurm/slurm.conf
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
StateSaveLocation=$PWD/slurm/state
SlurmdSpoolDir=$PWD/slurm/spool
SlurmctldPidFile=$PWD/slurm/slurmctld.pid
SlurmdPidFile=$PWD/slurm/slurmd.pid
TaskProlog=$PWD/slurm/prolog
ProctrackType=proctrack/pgid
MpiDefault=none
MessageTimeout=5
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=yes
PartitionName=other Nodes=localhost
END
    printf '%s\n' "$@" >>"$SLURM_CONF"
    # Holds task 2 for as long as the test wants.
    cat >slurm/prolog <<END
#!/bin/sh
while [ "\$SLURM_ARRAY_TASK_ID" = 2 ] && [ -e "$PWD/slurm/stall" ]; do sleep 0.1; done
END
    chmod +x slurm/prolog
    slurmctld -D >slurm/slurmctld.log 2>&1 &
    daemons=($!)
    slurmd -D -N localhost >slurm/slurmd.log 2>&1 &
    daemons+=($!)
    trap stop_slurm EXIT
    await node_is_idle
}

test_a_sweep_with_a_shard_killed_and_rerun_equals_the_local_one() {
    start_slurm
    local trace="-it's \$(a) trace" folder='100%a done' status=0
    awk 'BEGIN { for (i = 0; i < 5000; i++) printf "%s %x\n", i % 3 ? "r" : "w", i * i % 9973 }' >"./$trace"
    local sweep=(sweep --vary size=128..2K --vary 'ways=1,4' --vary 'replacement=lru,opt' --json)
    local slurm=("${sweep[@]}" --slurm --shards 4 --shard-dir "$folder" --sbatch --time=5 -- "$trace")
    cachesim "${sweep[@]}" -- "$trace" >local.json

    touch slurm/stall
    cachesim "${slurm[@]}" >stdout 2>stderr &
    await queue_is 2:R
    scancel "$(squeue --noheader --format=%i)"
    wait $! || status=$?
    same 2 "$status"
    has 'shard 2 of 4 did not finish' "$(cat stderr)"
    same '' "$(cat stdout)"
    has CANCELLED "$(cat "$folder/2-of-4.log")"
    stat -c '%i %y' "$folder"/[134]-of-4.json >kept

    # The rerun submits that shard alone. Stopped and given once more, it waits for the same job.
    cachesim "${slurm[@]}" >stdout 2>stderr &
    await queue_is 2:R
    kill -KILL $!
    wait $! && fail "it was not killed"
    cachesim "${slurm[@]}" >slurm.json 2>stderr &
    await grep -q 'submitted before' stderr
    rm slurm/stall
    wait $!
    cmp local.json slurm.json
    same "$(cat kept)" "$(stat -c '%i %y' "$folder"/[134]-of-4.json)"
    same 5 "$(squeue --noheader --array --states=all | wc -l)"

    refuses 'another sweep' sweep --line 32 "${slurm[@]:1}"
    refuses 'nvalid partition' "${sweep[@]}" --slurm --sbatch --partition=absent -- "$trace"
}

# usage: equals_the_local_sweep OPTION...
equals_the_local_sweep() {
    local sweep=(sweep --vary 'size=64..8K' --csv trace)
    printf 'r %x\n' {0..4000..40} {0..4000..40} >trace
    cachesim "${sweep[@]}" >local.csv
    timeout 60 cachesim "${sweep[@]}" --slurm "$@" >slurm.csv 2>stderr || fail "$(cat stderr)"
    cmp local.csv slurm.csv
}

test_the_settings_of_squeue_do_not_mislead_the_wait() {
    start_slurm
    SQUEUE_PARTITION=other SQUEUE_ACCOUNT=none equals_the_local_sweep --shards 2 --sbatch --begin=now+1
    SQUEUE_STATES=all equals_the_local_sweep --shards 3
    same 5 "$(squeue --noheader --array --states=all | wc -l)"
}

test_shards_past_the_size_of_an_array_go_in_several() {
    start_slurm MaxArraySize=4
    equals_the_local_sweep --shard-dir shards
    same 3 "$(grep -c 'Submitted batch job' stderr)"
    [[ -e shards/3-of-8.log && -e shards/6+2-of-8.log ]]
    rm shards/[28]-of-8.json
    equals_the_local_sweep --shard-dir shards
    same 2 "$(grep -c 'Submitted batch job' stderr)"
    same 10 "$(squeue --noheader --array --states=all | wc -l)"
}

# Accounting would enforce a limit on queued jobs; this sbatch stands in for that.
test_an_array_that_a_full_queue_refuses_is_submitted_later() {
    start_slurm SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,max_array_tasks=4
    mkdir bin
    write_script bin/sbatch 'if squeue --noheader | grep -q .; then touch refused; exit 1; fi' \
        "exec $(command -v sbatch) --begin=now+1 \"\$@\""
    PATH=$PWD/bin:$PATH equals_the_local_sweep
    [[ -e refused ]]
    same 8 "$(squeue --noheader --array --states=all | wc -l)"
}

test_the_wait_outlasts_time_outs_of_squeue() {
    start_slurm
    mkdir bin
    local time_out='{ echo "slurm_load_jobs error: Socket timed out on send/recv operation"; exit 1; }'
    # Only every third call is answered; then only the first; then none.
    write_script bin/squeue "echo >>calls; [ \$((\$(wc -l <calls) % 3)) = 0 ] || $time_out" \
        "exec $(command -v squeue) \"\$@\""
    PATH=$PWD/bin:$PATH equals_the_local_sweep --shards 2 --sbatch --begin=now+1
    write_script bin/squeue "mkdir asked || $time_out"
    PATH=$PWD/bin:$PATH equals_the_local_sweep --shards 3
    PATH=$PWD/bin:$PATH refuses 'Socket timed out' sweep --vary ways=1,2 --slurm trace
    same 5 "$(squeue --noheader --array --states=all | wc -l)"
}

test_a_cluster_without_arrays_is_named() {
    start_slurm MaxArraySize=0
    echo 'r 0' >trace
    refuses 'allows no job arrays' sweep --vary ways=1,2 --slurm trace
}

test_without_slurm_the_error_names_the_alternative() {
    echo 'r 0' >trace
    PATH=$build cachesim sweep --vary ways=1,2 --slurm trace 2>stderr && fail "it ran"
    has 'use --shard and --merge' "$(cat stderr)"
    same $'stderr\ntrace' "$(ls)"
}

run_tests "$@"
