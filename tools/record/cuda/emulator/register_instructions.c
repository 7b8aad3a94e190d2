/* Instructions that need only registers, a lane at a time or across the warp. */
#include "record/cuda/emulator/warp.h"

#include <fenv.h>

static uint64_t compute_lane(const gpu_warp *warp, const ptx_instruction *instruction,
                             unsigned lane, uint64_t *in) {
    for (unsigned i = 0; i < instruction->in_count; i++) {
        in[i] = gpu_get(warp, &instruction->in[i], lane);
    }
    return instruction->scalar(instruction, in);
}

bool gpu_compute(gpu_warp *warp, ptx_instruction *instruction, uint32_t lanes) {
    uint64_t in[PTX_MOST_INPUTS] = {0};
    int rounding = PTX_HAS(instruction, rz)   ? FE_TOWARDZERO
                   : PTX_HAS(instruction, rm) ? FE_DOWNWARD
                   : PTX_HAS(instruction, rp) ? FE_UPWARD
                                              : FE_TONEAREST;
    if (rounding != FE_TONEAREST) {
        (void)fesetround(rounding);
    }
    CS_EACH_LANE(lane, lanes) {
        gpu_set(warp, instruction->out, lane, compute_lane(warp, instruction, lane, in));
    }
    if (rounding != FE_TONEAREST) {
        (void)fesetround(FE_TONEAREST);
    }
    return true;
}

/* The decoder gives the carry as a last input to the instructions that take it. */
bool gpu_compute_with_carry(gpu_warp *warp, ptx_instruction *instruction, uint32_t lanes) {
    const ptx_type type = PTX_TYPE('u', instruction->type.bits);
    bool takes_carry = instruction->in[PTX_MOST_INPUTS - 1].bank == PTX_SPECIALS;
    bool subtracts = instruction->scalar == ptx_subtract;
    gpu_narrow *carries = gpu_special(warp, PTX_CARRY);
    CS_EACH_LANE(lane, lanes) {
        uint64_t in[PTX_MOST_INPUTS] = {0};
        uint64_t plain = ptx_fit(compute_lane(warp, instruction, lane, in), type);
        uint64_t carry = takes_carry ? carries[lane] : 0;
        uint64_t result = ptx_fit(subtracts ? plain - carry : plain + carry, type);
        uint64_t last = ptx_fit(in[instruction->in_count - 1], type);
        if (PTX_HAS(instruction, cc)) {
            carries[lane] = subtracts ? ptx_fit(in[0], type) < last || plain < carry
                                      : plain < last || result < plain;
        }
        gpu_set(warp, instruction->out, lane, result);
    }
    return true;
}

bool gpu_unpack(gpu_warp *warp, ptx_instruction *instruction, uint32_t lanes) {
    unsigned bits = instruction->type.bits / instruction->out_count;
    CS_EACH_LANE(lane, lanes) {
        uint64_t whole = gpu_get(warp, instruction->in, lane);
        for (unsigned i = 0; i < instruction->out_count; i++) {
            gpu_set(warp, &instruction->out[i], lane, whole >> i * bits);
        }
    }
    return true;
}

static bool set_all(gpu_warp *warp, const ptx_instruction *instruction, uint32_t lanes,
                    uint64_t value) {
    CS_EACH_LANE(lane, lanes) {
        gpu_set(warp, instruction->out, lane, value);
    }
    return true;
}

/* A tick for each instruction. */
bool gpu_read_clock(gpu_warp *warp, ptx_instruction *instruction, uint32_t lanes) {
    return set_all(warp, instruction, lanes, warp->run->earlier_steps + warp->run->steps);
}

bool gpu_active_mask(gpu_warp *warp, ptx_instruction *instruction, uint32_t lanes) {
    return set_all(warp, instruction, lanes, lanes);
}

bool gpu_do_nothing(gpu_warp *warp, ptx_instruction *instruction, uint32_t lanes) {
    (void)warp, (void)instruction, (void)lanes;
    return true;
}

bool gpu_trap(gpu_warp *warp, ptx_instruction *instruction, uint32_t lanes) {
    return gpu_fault((gpu_culprit){warp, instruction, cs_lowest_bit(lanes)}, CUDA_LAUNCH_FAILURE,
                     "it runs a trap instruction");
}

bool gpu_refuse(gpu_warp *warp, ptx_instruction *instruction, uint32_t lanes) {
    gpu_give_up(warp->run->device, "%s: '%s' is not supported; cachesim-cuda(7) lists what is",
                gpu_show_culprit((gpu_culprit){warp, instruction, cs_lowest_bit(lanes)}).text,
                cs_excerpt_string(instruction->opcode).text);
    return false;
}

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
