/* Instructions in which the lanes of a warp exchange values: shuffle, vote, match and reduce. */
#include "record/cuda/emulator/warp.h"

bool gpu_shuffle(gpu_warp *warp, ptx_instruction *instruction, uint32_t lanes) {
    uint64_t values[CS_LANES];
    for (unsigned lane = 0; lane < CS_LANES; lane++) {
        values[lane] = gpu_get(warp, instruction->in, lane);
    }
    CS_EACH_LANE(lane, lanes) {
        int own = (int)lane;
        int given = (int)(gpu_get(warp, &instruction->in[1], lane) & 31);
        int control = (int)(gpu_get(warp, &instruction->in[2], lane) & 0x1F1F);
        int segment = control >> 8;
        int bound = (own & segment) | (control & 31 & ~segment);
        int source = PTX_HAS(instruction, up)     ? own - given
                     : PTX_HAS(instruction, down) ? own + given
                     : PTX_HAS(instruction, bfly) ? own ^ given
                                                  : (own & segment) | (given & ~segment);
        bool in_range = PTX_HAS(instruction, up) ? source >= bound : source <= bound;
        gpu_set(warp, instruction->out, lane, values[in_range ? source : own]);
        if (instruction->out_count > 1) {
            gpu_set(warp, &instruction->out[1], lane, in_range);
        }
    }
    return true;
}

static uint32_t members_for(const gpu_warp *warp, const ptx_instruction *instruction,
                            uint32_t lanes, unsigned lane) {
    return instruction->in_count > 1 ? lanes & (uint32_t)gpu_get(warp, &instruction->in[1], lane)
                                     : lanes;
}

bool gpu_vote(gpu_warp *warp, ptx_instruction *instruction, uint32_t lanes) {
    uint32_t in_favour = gpu_lanes_where(warp, instruction->in);
    CS_EACH_LANE(lane, lanes) {
        uint32_t members = members_for(warp, instruction, lanes, lane);
        uint32_t yes = in_favour & members;
        gpu_set(warp, instruction->out, lane,
                PTX_HAS(instruction, ballot) ? yes
                : PTX_HAS(instruction, any)
                    ? yes != 0
                    : yes == members || (PTX_HAS(instruction, uni) && !yes));
    }
    return true;
}

static void take_inputs(const gpu_warp *warp, const ptx_instruction *instruction, uint32_t lanes,
                        uint64_t *values) {
    CS_EACH_LANE(lane, lanes) {
        values[lane] = gpu_get(warp, instruction->in, lane);
    }
}

bool gpu_match(gpu_warp *warp, ptx_instruction *instruction, uint32_t lanes) {
    uint64_t values[CS_LANES] = {0};
    take_inputs(warp, instruction, lanes, values);
    CS_EACH_LANE(lane, lanes) {
        uint32_t members = members_for(warp, instruction, lanes, lane);
        uint32_t alike = 0;
        for (unsigned other = 0; other < CS_LANES; other++) {
            alike |= members & (uint32_t)(values[other] == values[lane]) << other;
        }
        gpu_set(warp, instruction->out, lane,
                PTX_HAS(instruction, any) || alike == members ? alike : 0);
        if (instruction->out_count > 1) {
            gpu_set(warp, &instruction->out[1], lane, alike == members);
        }
    }
    return true;
}

ptx_scalar *gpu_combiner(const ptx_instruction *instruction) {
    bool is_real = instruction->type.kind == 'f';
    return PTX_HAS(instruction, and)   ? ptx_and
           : PTX_HAS(instruction, or)  ? ptx_or
           : PTX_HAS(instruction, xor) ? ptx_xor
           : PTX_HAS(instruction, min) ? (is_real ? ptx_real_minimum : ptx_minimum)
           : PTX_HAS(instruction, max) ? (is_real ? ptx_real_maximum : ptx_maximum)
                                       : (is_real ? ptx_real_add : ptx_add);
}

bool gpu_reduce(gpu_warp *warp, ptx_instruction *instruction, uint32_t lanes) {
    uint64_t values[CS_LANES] = {0};
    take_inputs(warp, instruction, lanes, values);
    CS_EACH_LANE(lane, lanes) {
        uint32_t others = members_for(warp, instruction, lanes, lane) & ~(1U << lane);
        uint64_t in[2] = {values[lane]};
        for (; others; others &= others - 1) {
            in[1] = values[cs_lowest_bit(others)];
            in[0] = gpu_combiner(instruction)(instruction, in);
        }
        gpu_set(warp, instruction->out, lane, in[0]);
    }
    return true;
}
