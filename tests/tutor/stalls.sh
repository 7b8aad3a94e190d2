#!/usr/bin/env bash
# calc's mixes, write policies, block transfers, readings and branches. An answer that names a book
# or an exam is the published one; the others show their sum.
# shellcheck source=tests/grade/lib.bash
source "$(dirname "$0")/../grade/lib.bash"
# shellcheck source=tests/tutor/calc.bash
source "$(dirname "$0")/calc.bash"

mix=(--loads 20% --stores 10%)

test_an_instruction_mix() {
    # 0.198 + 0.056 x 2 + 0.746, and then (0.005 + 0.254 x 0.01) x 50
    gives '1.056 1.433' 'base_cpi cpi' cpi --loads 19.8% --stores 5.6% --store-cpi 2 --other-cpi 1 \
        --fetch-miss 0.5% --data-miss 1% --penalty 50
    # 1 + 0.2 x 0.05 x 50 + 0.1 x 0.1 x 80
    gives 2.3 cpi cpi --base-cpi 1 "${mix[@]}" --read-miss 5% --write-miss 10% --read-penalty 50 \
        --write-penalty 80
    # 1.5 + 1.3 x (0.002 x 20 + 10^-7 x 10^7)
    gives '2.852 701.2623' 'cpi mips' cpi --base-cpi 1.5 "${mix[@]}" --tlb-miss 0.2% --tlb-penalty 20 \
        --fault-rate 1e-7 --fault-time 5ms --clock 2GHz
}

test_writes_stall() {
    local question=(cpi --base-cpi 1 "${mix[@]}" --fetch-miss 1% --data-miss 5% --penalty 50)
    # 1 + (0.01 + 0.3 x 0.05 x 1.4) x 50, and 1 + (0.01 + 0.2 x 0.05 + 0.1 x 0.1) x 50
    gives 2.55 cpi "${question[@]}" --dirty 40%
    gives 2.5 cpi "${question[@]}" --write through --buffered 90%
    refuses 'the givens fit --write through' calc "${question[@]}" --buffered 90%
    # Patterson and Hennessy's exercise on write policies and bandwidth.
    question=(cpi --cpi 2 --loads 250/1000 --stores 100/1000 --fetch-miss 0.3% --data-miss 2% --block 64)
    gives 0.7839 bandwidth "${question[@]}" --base-cpi 1 --dirty 30% --latency 1 --bandwidth '?'
    # (0.003 + 0.35 x 0.02) x 64 / 2, and 0.1 x 4 / 2
    gives '0.32 0.2' 'read_bandwidth write_bandwidth' "${question[@]}" --write through --allocate yes
}

test_access_time_by_kind() {
    # GATE 2017 and 2014; Mano.
    gives 4.72 amat amat --times 2ns,8ns,90ns --fetches 60% --fetch-hit 0.8 --data-hit 0.9 --hit2 0.9
    gives 1.68 amat_parallel amat --times 1,5 --write-hit-time 2 --write-penalty 10 --hit-rate 0.9 \
        --writes 40/200
    gives '200 360 0.72' 'read_amat amat hit1' amat --times 100ns,1000ns --reads 80% --read-hit 0.9 \
        --write through
    # Hamacher's gain from a cache, which is 5.04: 130 x 10 / (100 x 1.8 + 30 x 2.6)
    gives 5.0388 speedup_parallel amat --times 1,17 --fetches 100/130 --fetch-hit 0.95 \
        --data-hit 0.9 --uncached 10
    # 1 + 0.1 x 1.3 x 100
    gives 14 amat amat --hit-time 1 --memory-time 100 --hit-rate 0.9 --dirty 30%
    refuses 'amat needs --miss1' calc amat --times 1,100 --reads 80%
}

test_a_block_takes_time() {
    # GATE 2020 and 2006; Patterson and Hennessy's interleaved memory.
    gives 13.5 amat amat --hit-time 3ns --hit-rate 94% --block 256B --word '64 bits' \
        --first-word 20ns --next-word 5ns
    gives 96 time2 amat --line 64 --latency 32ns --bandwidth 1GB/s
    same '[65,20]' "$(json '[.cases[].values.penalty]' calc cpi --block '4 words' --address-time 1 \
        --latency 15 --transfer-time 1 --banks 1,4)"
}

test_designs_are_compared() {
    # Hennessy and Patterson's direct-mapped and two-way caches.
    same '[[5344,1003],[5360,1000]]' \
        "$(json '[.cases[] | [.values.instruction_time, .times_as_fast | . * 1000 | round]]' calc cpi \
            --base-cpi 2 --cycle-time 2ns --accesses 1.2 --penalty 80ns --miss-rate 1.4% \
            --versus --cycle-time 2.2ns --miss-rate 1%)"
    # 1 + 0.1 x 1.5 x 100, and 0.8 x 11 + 0.2 x 100: only the first reads --dirty.
    same '[160,288]' "$(json '[.cases[].values.amat * 10 | round]' calc amat --times 1,100 \
        --miss-rate 10% --writes 20% --dirty 50% --versus --write through)"
    # 1 + 0.02 x 400 and 1 + 0.01 x 400 cycles, of 0.25 ns each.
    local designs
    designs=$(cachesim calc cpi --base-cpi 1 --mpi 2% --penalty 100ns --clock 4GHz --versus --mpi 1%)
    has 'Answer  case 1 has instruction-time 2.25 ns' "$designs"
    has 'case 2 has instruction-time 1.25 ns: 1.8 times as fast' "$designs"
    same 'case 1 2' "$(grep ^case <<<"$designs" | tr -s ' ')"
    refuses 'not by both' calc amat --times 1,100 --miss-rate 1%,2% --versus --time1 2
}

test_other_readings_are_shown() {
    # 0.85 x 110 + 0.13 x 200 + 0.02 x 2000000
    local question=(eat --memory-time 100ns --tlb-time 10ns --tlb-hit 85% --fault-rate 2% --fault-time 2ms)
    has 'or eat 40119.5 ns with --tlb-price replaced --fault-price whole' "$(cachesim calc "${question[@]}")"
    same '[]' "$(json .readings calc "${question[@]}" --tlb-price added --fault-price added --faults-among all)"
    # GATE 2020.
    question=(eat --memory-time 100 --tlb-time 20 --tlb-hit 95% --fault-rate 10% --fault-time 5000 --dirty 20%)
    refuses 'the givens fit --faults-among tlb-misses' calc "${question[@]}"
    gives 154.5 eat "${question[@]}" --faults-among tlb-misses
    # 1 + 0.3 x 0.05 x 100
    has 'or cpi 2.5 with --rates-of data' \
        "$(cachesim calc cpi --base-cpi 1 "${mix[@]}" --miss-rate 5% --penalty 100)"
}

test_the_time_of_an_instruction() {
    # GATE 2004's givens: 100 + 2 x (150 + 0.1 x 300) + 8000000 / 10000
    gives 1260 instruction_time eat --levels 2 --memory-time 150ns --fault-time 8ms --tlb-hit 90% \
        --fault-interval 10000 --accesses 2 --cpu-time 100ns --fault-price added
    # 1 + 0.1 x 100, and then 2 + 0.1 x (10 + 0.5 x 100)
    gives 19 eat eat --tlb-time 1 --tlb-hit 90% --cache-time 2 --cache-hit 90% --cache2-time 10 \
        --cache2-hit 50% --memory-time 100
    has '8000000 ns (8 ms)' "$(cachesim calc eat --memory-time 200ns --fault-time 8ms --overhead 10%)"
}

test_branches_and_loops_diverge() {
    # Kirk and Hwu, chapter 4.
    local launch=(warps --size 1024 --block 128) branch='threadIdx.x < 40 || threadIdx.x >= 104'
    gives '24 16' 'active divergent' "${launch[@]}" --if "$branch"
    has '1,32-63,8,yes,25%' "$(cachesim calc "${launch[@]}" --if "$branch" --table warps --csv)"
    gives '32 32 0.5' 'active divergent efficiency' "${launch[@]}" --if 'i%2 == 0'
    gives '3 2' 'uniform_iterations divergent_iterations' "${launch[@]}" --trips '5 - (i%3)'
    gives 31 divergent warps --grid 5x4 --block 16x16 --if '(Row < 62) && (Col < 76)'
    has 'or divergent 1 with --tid grid' "$(cachesim calc "${launch[@]}" --if 'tid < 40')"
    # 6 blocks of 256 threads fill 48 warps.
    gives '6 48' 'blocks resident_warps' occupancy --block 16x16 --sm-warps 48 --sm-blocks 8
    refuses "at 'stride'" calc "${launch[@]}" --if 't < stride'
    refuses 'in a chain' calc "${launch[@]}" --if '8 < t < 40'
    refuses 'divides by 0' calc "${launch[@]}" --if '5 / t'
    refuses 'follow at most' calc warps --grid 100000 --block 1024 --if 't < 4'
}

test_what_an_answer_leaves_out_is_said() {
    local idle=(calc cpi --miss1 4% --global2 2% --base-cpi 1)
    has $'--base-cpi played no part\n        cpi would need --time2 and --penalty' "$(cachesim "${idle[@]}")"
    exits 0 "${idle[@]}" --json
    has '--base-cpi played no part' "$(cat stderr)"
    has 'in case 2, --base-cpi played no part' "$(cachesim "${idle[@]}" --versus --miss1 5%)"
    has 'cpu-time was not found: it needs --clock and --instructions' \
        "$(cachesim calc cpi --base-cpi 1 --mpi 2% --penalty 100 --cpu-time '?')"
    has 'coarse was not found: it needs --group' "$(cachesim calc directory --nodes 64 --line 64 --coarse '?')"
    has '--bytes played no part' "$(cachesim calc roofline --peak 100 --bandwidth 10 --bytes 8)"
    # A given that was checked against the others has played its part.
    same 0 "$(cachesim calc amat --times 1,10 --miss1 10% --hit1 90% --amat 2 | grep -c 'no part' || true)"
    refuses "fit 'calc amat'" calc cpi --accesses 8000 --misses 1000,250
}

test_a_time_may_be_rounded_up_to_whole_cycles() {
    # Patterson and Hennessy 5.10.3: 70 ns is 107 cycles of 0.66 ns.
    local question=(cpi --base-cpi 1 --penalty 70ns --data-accesses 36% --miss-rate 8%)
    has 'or cpi 12.642 with --cycles rounded-up' "$(cachesim calc "${question[@]}" --cycle-time 0.66ns)"
    gives '78' penalty "${question[@]}" --cycle-time 0.9ns --cycles rounded-up
    gives '100' penalty "${question[@]}" --cycle-time 0.7ns --cycles rounded-up
}

test_rates_need_no_times() {
    gives '0.125 0.25 0.0313' 'miss1 miss2 global2' amat --accesses 8000 --misses 1000,250
    gives 0.25 miss2 amat --miss1 1000/8000 --global2 250/8000
    # 5% x 15% x 25%
    has 'global3 0.1875%' "$(cachesim calc amat --times 1ns,6ns,20ns,80ns --miss-rates 5%,15%,25% --global3 '?')"
    refuses 'too few givens' calc amat --times 1,10 --hit-rates 0.8,0.9
}

test_tanenbaum_3_14_and_3_16() {
    gives '524288 0.5243' 'entries share' table-load --virtual-bits 32 --page 8KB --entry-time 100ns \
        --run-time 100ms
    gives 602 translation eat --tlb-time 1ns --walk-time 100ns --fault-time 6ms --tlb-hit 99% --fault-rate 0.01%
}

run_tests "$@"
